//! Whether time and memory grow in step with the shader. Real shaders are too short to show a quadratic pass, so these
//! are generated, in the shapes that provoke one.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use dxshade_dxil::generate;

use super::hlsl::Job;
use super::library::Library;
use super::measure::{self, Contender};
use super::vkd3d::{Request, Source, Target};
use super::workloads::Input;

pub(super) const NAME: &str = "scaling";

const SIZES: [usize; 2] = [10_000, 100_000];
const BLOCKS: [u32; 2] = [1000, 10_000];
/// Direct3D's limit.
const TEMPS: usize = 4096;

struct Shape {
    name: &'static str,
    /// What surrounds the repeated lines.
    around: [&'static str; 2],
    /// `$a` and `$b` are registers, of which `$a` is the next round's `$b`. `$n` is a number that no other round has.
    repeated: &'static str,
}

const SHAPES: [Shape; 4] = [
    Shape {
        name: "straight line",
        around: ["", ""],
        repeated: "mad $a.xyzw, $b.yzwx, cb0[1].xyzw, l($n.0, 1.0, 2.0, 3.0)
            sample r0.xyzw, $a.xyxx, t0.xyzw, s0
            iadd $a.xy, $a.xyxx, r0.zwzz
            max $a.zw, r0.xxxy, -$a.zzzw\n",
    },
    Shape {
        name: "branches and loops",
        around: ["", ""],
        repeated: "lt r0.x, $b.x, l($n.0)
            if_nz r0.x
              mul $a.xyzw, $b.xyzw, cb0[2].xyzw
            else
              add $a.xyzw, $b.wzyx, v0.xyzw
            endif
            loop
              ge r0.y, $a.y, cb0[3].x
              breakc_nz r0.y
              add $a.y, $a.y, l(1.0)
            endloop\n",
    },
    Shape {
        name: "exits from one loop",
        around: ["loop\n", "endloop\n"],
        repeated: "mad r1.xyzw, r1.yzwx, v0.xyzw, l($n.0, 1.0, 2.0, 3.0)
            mul r1.xy, r1.xyxx, r1.zwzz
            dp4 r0.x, r1.xyzw, cb0[2].xyzw
            lt r0.x, r0.x, cb0[1].x
            breakc_nz r0.x\n",
    },
    Shape {
        name: "cases of one switch",
        around: ["switch cb0[0].x\n", "endswitch\n"],
        repeated: "case l($n)
            mad r1.xyzw, r1.yzwx, v0.xyzw, l($n.0, 1.0, 2.0, 3.0)
            mul r1.xy, r1.xyxx, r1.zwzz
            add r1.z, r1.x, cb0[1].y
            max r1.xyzw, r1.xyzw, v0.wzyx
            min r1.w, r1.w, r1.z
            break\n",
    },
];

impl Shape {
    /// A pixel shader of about this many instructions, whose result depends on all of them.
    fn generate(&self, instructions: usize) -> Result<Input> {
        let mut text = format!(
            "ps_4_0
            dcl_constantbuffer CB0[4], immediateIndexed
            dcl_sampler s0, mode_default
            dcl_resource_texture2d (float,float,float,float) t0
            dcl_input_ps linear v0.xyzw
            dcl_output o0.xyzw
            dcl_temps {TEMPS}
            mov r1.xyzw, v0.xyzw\n{}",
            self.around[0]
        );
        let register = |round: usize| format!("r{}", 1 + round % (TEMPS - 1));
        let rounds = instructions / self.repeated.lines().count();
        for round in 0..rounds {
            let lines = self.repeated.replace("$a", &register(round + 1)).replace("$b", &register(round));
            text += &lines.replace("$n", &round.to_string());
        }
        text += &format!("{}add o0.xyzw, r1.xyzw, {}.xyzw\nret\n", self.around[1], register(rounds));
        Ok(Input {
            name: format!("Bytecode: {}", self.name),
            bytes: dxshade::assemble(&text).context(self.name)?,
            job: None,
        })
    }
}

/// A pixel shader in HLSL, whose result `v` depends on all that is repeated.
struct Program {
    name: &'static str,
    /// Of the smaller shader; the larger has ten times as many, and so 100,000 statements where those repeat.
    rounds: usize,
    /// What comes before the repeated text, that text, and what follows it. `$n` is the number of the round, `$m` that
    /// of the one before, and `$r` how many there are.
    text: [&'static str; 3],
}

const PROGRAM_START: &str = "float4 u; uint n; Texture2D t; SamplerState s;
    float4 blend(float4 a, float b) { if (a.x > b) return a * u; return a + b; }
    float4 main(float4 v : V) : SV_Target { float4 v0 = v;\n";

const PROGRAMS: [Program; 5] = [
    Program {
        name: "statements",
        rounds: 2500,
        text: [
            "",
            "float4 v$n = v$m.yzwx * u + $n; v$n.xy += t.Sample(s, v$n.zw).xy; v$n.z = max(v$n.z, v.x); v += v$n;\n",
            "",
        ],
    },
    Program {
        name: "branches and loops",
        rounds: 2000,
        text: [
            "",
            "if (v.x < $n) v *= u; else v = t.Load(v.xyz); for (uint i$n = 0; i$n < n; i$n++) v.y += v.z;\n",
            "",
        ],
    },
    Program { name: "inlined calls", rounds: 2500, text: ["", "v = blend(v.yzwx, $n);\n", ""] },
    Program {
        name: "unrolled iterations",
        rounds: 1000,
        text: ["[unroll($r)] for (int i = 0; i < $r; i++) v += t.Sample(s, v.xy + i) * u;\n", "", ""],
    },
    Program {
        name: "table entries",
        rounds: 400,
        text: ["static const float4 table[] = {\n", "float4($n, 1, $m, 0.5),\n", "}; v *= table[n];\n"],
    },
];

impl Program {
    fn generate(&self, rounds: usize) -> Result<Input> {
        let [before, repeated, after] = self.text;
        let mut text = format!("{PROGRAM_START}{}", before.replace("$r", &rounds.to_string()));
        for round in 1..=rounds {
            text += &repeated.replace("$n", &round.to_string()).replace("$m", &(round - 1).to_string());
        }
        text += &format!("{after}return v; }}");
        Ok(Input { name: format!("HLSL: {}", self.name), bytes: text.into(), job: Some(program_job()?) })
    }
}

fn program_job() -> Result<Job> {
    Job::new(Path::new(""), "ps_5_0\tmain\t0\t-")
}

fn request(source: Source) -> Request {
    (source, if source == Source::Hlsl { Target::Dxbc } else { Target::Spirv })
}

pub(super) fn run(library: &Library, passes: u32) -> Result<()> {
    println!("\n| {:<28} | Small, ms | Ten times, ms | Ratio | Peak, MiB |\n|---|---|---|---|---|", "Shape");
    for shape in &SHAPES {
        compare(library, Source::Dxbc, &[shape.generate(SIZES[0])?, shape.generate(SIZES[1])?], passes)?;
    }
    let [small, large] = BLOCKS.map(generate::shapes);
    for pair in small.into_iter().zip(large) {
        let input = |(name, graph): (&str, Vec<_>)| Input {
            name: format!("DXIL: {name}"),
            bytes: generate::with_graph(&graph),
            job: None,
        };
        compare(library, Source::Dxil, &<[_; 2]>::from(pair).map(input), passes)?;
    }
    for program in &PROGRAMS {
        compare(
            library,
            Source::Hlsl,
            &[program.generate(program.rounds)?, program.generate(10 * program.rounds)?],
            passes,
        )?;
    }
    Ok(())
}

fn compare(library: &Library, source: Source, inputs: &[Input; 2], passes: u32) -> Result<()> {
    let Input { name, bytes, .. } = &inputs[1];
    let mut ours = Contender::new(&library.name, inputs.iter().map(|it| Some(library.task(request(source), it))));
    measure::race(vec![&mut ours], 2 * passes);
    let [Some(small), Some(large)] = ours.best[..] else { bail!("{name}: refused") };
    let [small, large] = [small, large].map(|best| best.time.as_secs_f64() * 1e3);
    let peak = peak_kibibytes(library, source, bytes)?.map_or("-".into(), |peak| format!("{:.0}", peak / 1024.0));
    println!("| {name:<28} | {small:>9.2} | {large:>13.2} | {:>5.1} | {peak:>9} |", large / small);
    Ok(())
}

/// The most memory that a fresh process holds while it compiles this, on a system that tells.
fn peak_kibibytes(library: &Library, source: Source, shader: &[u8]) -> Result<Option<f64>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["bench", "--peak-memory", &format!("{source:?}").to_lowercase(), "--library"]).arg(&library.path);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("the child has no input")?.write_all(shader)?;
    Ok(String::from_utf8(child.wait_with_output()?.stdout)?.trim().parse().ok())
}

pub(super) fn print_peak_memory(library: &Library, source: Source) -> Result<()> {
    let job = (source == Source::Hlsl).then(program_job).transpose()?;
    let mut input = Input { name: String::new(), bytes: Vec::new(), job };
    std::io::stdin().read_to_end(&mut input.bytes)?;
    library.task(request(source), &input)().context("refused")?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    println!("{}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap_or_default());
    Ok(())
}
