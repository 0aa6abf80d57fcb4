use dxshade_sm4::{Encoder, Instruction, Program, words};

#[test]
fn every_instruction_decodes_and_encodes_back_to_its_tokens() {
    super::for_each_shader(|shader| {
        let program = Program::of(&shader.container())?;
        let mut encoder = Encoder::new(program.stage, program.model);
        let mut instruction = Instruction::default();
        for encoded in program.instructions() {
            let encoded = encoded?;
            encoder.clear();
            if encoded.is_declaration() {
                encoder.declaration(&encoded.declaration(&program)?);
            } else {
                encoded.decode(&mut instruction)?;
                encoder.instruction(&instruction)?;
            }
            if encoder.tokens() != encoded.tokens {
                let [was, is] = [encoded.tokens, encoder.tokens()].map(|tokens| words(tokens).collect::<Vec<_>>());
                return Err(format!("{} was {was:x?}, is {is:x?}", encoded.opcode).into());
            }
        }
        Ok(())
    });
}
