//! The HLSL corpus against what FXC made of it. Each figure has a floor; `--nocapture` lists the rows that miss.

use std::path::{Path, PathBuf};
use std::{fs, panic};

use dxshade::hlsl::{FlowControl, IncludeRequest, IncludedFile, Includes};
use dxshade::{Compiler, ListingOptions, Options, Place, Target};

// The `D3DCOMPILE_` flags that the corpus uses.
const SKIP_OPTIMIZATION: u32 = 0x4;
const PACK_MATRIX_ROW_MAJOR: u32 = 0x8;
const AVOID_FLOW_CONTROL: u32 = 0x200;
const ENABLE_BACKWARDS_COMPATIBILITY: u32 = 0x1000;
const IEEE_STRICTNESS: u32 = 0x2000;
const ENABLE_UNBOUNDED_DESCRIPTOR_TABLES: u32 = 0x10_0000;

/// A row of `cases.tsv`.
struct Case<'a> {
    file: &'a str,
    profile: &'a str,
    entry: &'a str,
    /// Of `D3DCompile`.
    flags: u32,
    defines: &'a str,
    /// FXC's bytecode, if it accepted the case.
    output: Option<&'a str>,
    error: &'a str,
    line: &'a str,
}

impl<'a> Case<'a> {
    /// A row for Shader Model 4 or later.
    fn parse(row: &'a str) -> Option<Self> {
        Self::parse_shader(row).filter(|case| matches!(&case.profile[2..], "_4_0" | "_4_1" | "_5_0" | "_5_1"))
    }

    /// A row for a shader of any model, and not for an effect or a library.
    fn parse_shader(row: &'a str) -> Option<Self> {
        let [file, profile, entry, flags, defines, accepted, output, _, _, error, line, ..] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let flags = u32::from_str_radix(flags.trim_start_matches("0x"), 16).ok()?;
        let output = (accepted == "yes").then_some(output);
        (profile.get(1..3)? == "s_").then_some(Self { file, profile, entry, flags, defines, output, error, line })
    }

    fn options(&self, corpus: &Path, target: Target) -> Options {
        let mut options = Options::default();
        options.target = target;
        let hlsl = &mut options.hlsl;
        hlsl.profile = self.profile.into();
        hlsl.entry = self.entry.into();
        hlsl.name = corpus.join(self.file).display().to_string();
        hlsl.includes = Some(Includes::new(beside_includer));
        for define in self.defines.split(' ').filter(|&define| define != "-") {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            hlsl.defines.push((name.into(), body.into()));
        }
        let has = |bit| self.flags & bit != 0;
        hlsl.row_major = has(PACK_MATRIX_ROW_MAJOR);
        hlsl.backwards_compatible = has(ENABLE_BACKWARDS_COMPATIBILITY);
        hlsl.ieee_strict = has(IEEE_STRICTNESS);
        hlsl.unbounded_tables = has(ENABLE_UNBOUNDED_DESCRIPTOR_TABLES);
        hlsl.skip_optimization = has(SKIP_OPTIMIZATION);
        hlsl.flow_control = if has(AVOID_FLOW_CONTROL) { FlowControl::Avoid } else { FlowControl::Automatic };
        options
    }
}

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/corpus")
}

fn beside_includer(request: &IncludeRequest) -> std::io::Result<IncludedFile> {
    let path = Path::new(request.includers[0]).with_file_name(request.name.replace('\\', "/"));
    Ok(IncludedFile::new(path.display().to_string(), fs::read(path)?))
}

/// The buffers, bindings and signatures in a listing, without what only says what the optimiser left in use.
fn interface(bytecode: &[u8]) -> Vec<String> {
    let listing = dxshade::disassemble(bytecode, &ListingOptions::default()).unwrap_or_else(|error| error.to_string());
    let header = listing.lines().take_while(|line| line.trim_start().starts_with("//"));
    let tables = header.skip_while(|line| !line.trim_end().ends_with(':') || line.contains("Note:"));
    let line = |line: &str| {
        let mut words: Vec<_> = line.split_whitespace().filter(|&word| word != "[unused]").collect();
        // The last column of a signature says which lanes are used.
        if words.len() > 7 && words[2].parse::<u32>().is_ok() && !line.contains("Offset:") {
            words.truncate(7);
        }
        words.join(" ")
    };
    tables.map(line).filter(|line| line != "//").collect()
}

/// The first line in which two interfaces differ.
fn difference(ours: &[String], theirs: &[String]) -> Option<String> {
    let line = (0..ours.len().max(theirs.len())).find(|&line| ours.get(line) != theirs.get(line))?;
    Some(format!("{:?}, not {:?}", ours.get(line), theirs.get(line)))
}

/// How an error differs from FXC's in its number or line.
fn other_error(error: &dxshade::Error, case: &Case) -> Option<String> {
    let line = if let Some(Place::Text { line, .. }) = error.place() { line.to_string() } else { "-".into() };
    let is_same_line = case.line.rsplit(':').next() == Some(&line) || case.line == "-";
    let is_same = error.code().to_string() == case.error && is_same_line;
    (!is_same).then(|| format!("{error}, not {} at {}", case.error, case.line))
}

#[derive(Default)]
struct Figure {
    passed: usize,
    total: usize,
}

impl Figure {
    fn count(&mut self, name: &str, case: &Case, miss: Option<String>) {
        self.total += 1;
        match miss {
            Some(why) => println!("{name}: {} {} {} {}: {why}", case.file, case.profile, case.entry, case.defines),
            None => self.passed += 1,
        }
    }
}

#[test]
fn the_corpus_compiles_as_with_fxc() {
    let corpus = corpus();
    let Ok(table) = fs::read(corpus.join("hlsl/cases.tsv")) else {
        return println!("skipped: there is no corpus at {}", corpus.display());
    };
    let [mut accepted, mut translated, mut same_interface, mut rejected, mut same_error] = <[Figure; 5]>::default();
    let mut compiler = Compiler::new();
    for case in String::from_utf8_lossy(&table).lines().filter_map(Case::parse) {
        let source = fs::read(corpus.join(case.file)).expect("the corpus has each file that it lists");
        let mut compile = |target| {
            let job = panic::AssertUnwindSafe(|| compiler.compile(&source, &case.options(&corpus, target)));
            panic::catch_unwind(job).inspect_err(|_| compiler = Compiler::new()).ok()
        };
        match (case.output, compile(Target::Bytecode)) {
            (_, None) => accepted.count("accept", &case, Some("it panics".into())),
            (Some(_), Some(Err(error))) => accepted.count("accept", &case, Some(error.to_string())),
            (Some(expected), Some(Ok(output))) => {
                accepted.count("accept", &case, None);
                let spirv = compile(Target::Spirv)
                    .map_or(Some("it panics".into()), |it| it.err().map(|error| error.to_string()));
                translated.count("spirv", &case, spirv);
                let theirs =
                    interface(&fs::read(corpus.join(expected)).expect("the corpus has each output that it lists"));
                same_interface.count("interface", &case, difference(&interface(&output.code), &theirs));
            }
            (None, Some(Ok(_))) => {
                rejected.count("reject", &case, Some(format!("FXC gives {} at {}", case.error, case.line)))
            }
            (None, Some(Err(error))) => {
                rejected.count("reject", &case, None);
                same_error.count("error", &case, other_error(&error, &case));
            }
        }
    }
    let figures = [
        ("accepted", accepted, 1490),
        ("accepted and written as SPIR-V", translated, 1490),
        ("with FXC's interface", same_interface, 1479),
        ("rejected", rejected, 294),
        ("rejected with FXC's number and line", same_error, 272),
    ];
    figures.iter().for_each(|(name, figure, _)| println!("{name}: {} of {}", figure.passed, figure.total));
    for (name, figure, floor) in figures {
        assert!(figure.passed >= floor, "{name}: {} is below {floor}", figure.passed);
    }
}

#[test]
fn the_benchmark_is_shorter_than_with_fxc() {
    /// Of the geometric means of our instructions and temporaries over FXC's, and of any one shader's instructions.
    const CEILINGS: [f64; 3] = [0.90, 0.94, 1.25];
    let corpus = corpus();
    let Ok(table) = fs::read_to_string(corpus.join("bench/hlsl-sm5.txt")) else {
        return println!("skipped: there is no corpus at {}", corpus.display());
    };
    let counts = |bytecode: &[u8]| {
        let container = dxshade_container::Container::parse(bytecode).unwrap();
        let counts = dxshade_container::Statistics::parse(container.find(dxshade_container::Tag::STAT).unwrap().data);
        [counts.instructions, counts.temp_registers].map(|count| f64::from(count.max(1)))
    };
    let mut compiler = Compiler::new();
    let ratios = |case: Case<'_>| {
        let source = fs::read(corpus.join(case.file)).unwrap();
        let ours = compiler.compile(&source, &case.options(&corpus, Target::Bytecode));
        let ours = counts(&ours.inspect_err(|error| println!("left out: {}: {error}", case.file)).ok()?.code);
        let theirs = counts(&fs::read(corpus.join(case.output?)).unwrap());
        Some([ours[0] / theirs[0], ours[1] / theirs[1]])
    };
    let ratios: Vec<_> = table.lines().filter_map(Case::parse).filter_map(ratios).collect();
    let mean = |index: usize| (ratios.iter().map(|it| it[index].ln()).sum::<f64>() / ratios.len() as f64).exp();
    let figures = [mean(0), mean(1), ratios.iter().map(|it| it[0]).fold(0.0, f64::max)];
    println!("{} shaders: instructions, temporaries and the worst shader: {figures:.3?}", ratios.len());
    assert_eq!(ratios.len(), table.lines().count());
    assert!(figures.iter().zip(CEILINGS).all(|(&figure, ceiling)| figure <= ceiling), "{figures:?}");
}

#[test]
fn the_corpus_compiles_for_direct3d9_as_with_fxc() {
    /// The fewest rows that compile, and the geometric mean of our slots over FXC's at most.
    const LIMITS: (usize, f64) = (368, 1.02);
    let corpus = corpus();
    let Ok(table) = fs::read(corpus.join("hlsl/cases.tsv")) else {
        return println!("skipped: there is no corpus at {}", corpus.display());
    };
    let slots = |bytecode: &[u8]| -> f64 {
        let listing = dxshade::disassemble(bytecode, &ListingOptions::default()).unwrap();
        listing.split("// approximately ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
    };
    let constants = |bytecode: &[u8]| dxshade::reflect(bytecode, &Default::default()).unwrap().constants;
    let mut compiler = Compiler::new();
    let mut ratios = Vec::new();
    let mut same_table = Figure::default();
    let is_direct3d9 = |case: &Case| &case.profile[3..] < "4" || case.profile.contains("level");
    for case in String::from_utf8_lossy(&table).lines().filter_map(Case::parse_shader).filter(is_direct3d9) {
        let Some(theirs) = case.output.map(|path| fs::read(corpus.join(path)).unwrap()) else { continue };
        let ours =
            compiler.compile(&fs::read(corpus.join(case.file)).unwrap(), &case.options(&corpus, Target::Bytecode));
        let Ok(ours) = ours.inspect_err(|error| println!("accept: {} {}: {error}", case.file, case.profile)) else {
            continue;
        };
        ratios.push(slots(&ours.code) / slots(&theirs));
        let [ours, theirs] = [&ours.code, &theirs].map(|code| constants(code));
        same_table.count("table", &case, (ours != theirs).then(|| format!("{ours:?}, not {theirs:?}")));
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("{} compile, {} with FXC's constant table; slots: {mean:.3}", ratios.len(), same_table.passed);
    assert!(ratios.len() >= LIMITS.0 && same_table.passed == ratios.len() && mean <= LIMITS.1);
}
