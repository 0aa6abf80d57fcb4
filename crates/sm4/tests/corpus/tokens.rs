use dxshade_sm4::{Encoder, Instruction, words};

#[test]
fn every_instruction_decodes_and_encodes_back_to_its_tokens() {
    crate::for_each_shader(|shader| {
        let program = shader.program();
        let (mut encoder, mut instruction) = (Encoder::new(program.stage, program.model), Instruction::default());
        for encoded in program.instructions() {
            let encoded = encoded.map_err(|error| error.to_string())?;
            encoder.clear();
            let written = if encoded.is_declaration() {
                encoded.declaration(&program).map(|declaration| encoder.declaration(&declaration))
            } else {
                encoded.decode(&mut instruction).and_then(|()| encoder.instruction(&instruction))
            };
            written.map_err(|error| error.to_string())?;
            if encoder.tokens() != encoded.tokens {
                let [was, is] = [encoded.tokens, encoder.tokens()].map(|tokens| words(tokens).collect::<Vec<_>>());
                return Err(format!("{} was {was:x?}, is {is:x?}", encoded.opcode));
            }
        }
        Ok(())
    });
}
