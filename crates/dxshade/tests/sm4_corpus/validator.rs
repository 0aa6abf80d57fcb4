#[test]
fn every_shader_is_valid() {
    super::for_each_shader(|shader| Ok(dxshade::validate(&shader.bytes)?));
}
