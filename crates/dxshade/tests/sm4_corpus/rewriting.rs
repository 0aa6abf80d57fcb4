use dxshade::{Compiler, Options, Target};
use dxshade_container::{Container, Statistics, Tag};

/// The geometric mean of our instructions over FXC's, and of our temporaries over FXC's, may not pass this.
const CEILING: f64 = 0.98;

fn counts(container: &Container<'_>) -> [f64; 2] {
    let program = dxshade_sm4::Program::of(container).unwrap();
    let Statistics { instructions, temp_registers, .. } =
        dxshade_sm4::summarize(&program, &[], &[]).unwrap().statistics;
    [instructions, temp_registers].map(|count| f64::from(count.max(1)))
}

#[test]
fn every_shader_is_valid_and_no_longer_when_written_again() {
    let mut compiler = Compiler::new();
    let mut options = Options::default();
    options.target = Target::Bytecode;
    options.ignore_checksum = true;
    let (mut logarithms, mut shaders) = ([0.0; 2], 0.0);
    crate::for_each_shader(|shader| {
        let written = match compiler.compile(&shader.bytes, &options) {
            Err(error) if error.message().contains("interfaces") && shader.fxc_listing().contains("dcl_interface") => {
                return Ok(());
            }
            written => written?.code,
        };
        dxshade::validate(&written)?;
        let [ours, theirs] = [Container::parse(&written)?, shader.container()];
        let reflection = |container: &Container<'_>| container.find(Tag::RDEF).map(|chunk| chunk.data.to_vec());
        if reflection(&theirs).is_some_and(|kept| reflection(&ours) != Some(kept)) {
            return Err("its reflection data is lost".into());
        }
        for (sum, (ours, theirs)) in logarithms.iter_mut().zip(counts(&ours).into_iter().zip(counts(&theirs))) {
            *sum += (ours / theirs).ln();
        }
        shaders += 1.0;
        Ok(())
    });
    let ratios = logarithms.map(|sum| (sum / shaders).exp());
    println!("{shaders} shaders: instructions and temporaries: {ratios:.3?}");
    assert!(shaders == 0.0 || ratios.iter().all(|&ratio| ratio <= CEILING));
}
