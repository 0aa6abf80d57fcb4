use super::Folder;

const FADE: &[u8] = include_bytes!("../../../../examples/fade.fxo");

fn printed(folder: &Folder, line: &str) -> String {
    let output = folder.run(line, FADE);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_effect_is_listed_and_described() {
    let folder = Folder::new();
    assert!(printed(&folder, "disassemble -").contains("PixelShader = asm {\n"));
    assert!(printed(&folder, "reflect -").contains("PixelShader = /* shader 1, "));
    let json: serde_json::Value = serde_json::from_str(&printed(&folder, "reflect - --json")).unwrap();
    assert_eq!(json["version"], "fx_4_0");
    assert_eq!(json["buffers"][0]["variables"][0]["annotations"][0]["value"]["strings"][0], "Opacity");
}

#[test]
fn the_shaders_of_an_effect_are_extracted_and_translate() {
    let folder = Folder::new();
    assert!(printed(&folder, "container list -").contains("Fade.Only.PixelShader"));
    printed(&folder, "container extract - 1 -o one.dxbc");
    printed(&folder, "container extract - shaders -o all");
    assert_eq!(folder.list("all"), ["0-Fade-Only-VertexShader.dxbc", "1-Fade-Only-PixelShader.dxbc"]);
    assert_eq!(folder.read("one.dxbc"), folder.read("all/1-Fade-Only-PixelShader.dxbc"));
    assert!(folder.run("compile one.dxbc -o one.spv", b"").status.success());

    let refusal = folder.run("container extract - 2 -o two.dxbc", FADE);
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("it has no shader 2"));
}
