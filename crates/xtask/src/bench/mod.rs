//! `cargo xtask bench`: dxshade's time and size as ratios to a peer's, in one process and on one thread.
//!
//! Our C library is loaded and called exactly as a peer's is, so how this program was built does not matter.

mod chart;
mod dxil_spirv;
mod hlsl;
mod library;
mod measure;
mod scaling;
mod table;
mod vkd3d;
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::library::Library;
use self::measure::Contender;
use self::table::Row;
use self::vkd3d::{Source, Target};
use self::workloads::{Input, WORKLOADS, Workload};
use crate::dist;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/suites/corpus");

/// An input on which a peer takes longer counts as refused.
const PEER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Run only the rows whose name contains one of these; `scaling` is one
    filters: Vec<String>,
    /// Our libvkd3d-shader [default: the one that `dist` builds]
    #[arg(long)]
    library: Option<PathBuf>,
    /// A libvkd3d-shader or libdxil-spirv-c-shared to compare with
    #[arg(long, value_name = "LIBRARY")]
    peer: Vec<PathBuf>,
    /// The folder that holds bench/*.txt [default: ../shared/suites/corpus]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// How often to go through each list
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Also print each input's figures
    #[arg(long)]
    each: bool,
    /// Draw the rows that have a peer, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Keep each input that becomes SPIR-V, with every library's module, for `dxshade-runner pipelines`
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,

    /// As a child: exit with success if the library accepts this input of this workload.
    #[arg(long, hide = true, num_args = 2)]
    probe: Option<Vec<usize>>,
    /// As a child: compile standard input, and print the peak memory.
    #[arg(long, hide = true)]
    peak_memory: Option<Source>,
}

struct Bench<'a> {
    arguments: &'a Arguments,
    corpus: &'a Path,
    ours: Library,
    peers: Vec<Library>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    for name in ["VKD3D_SHADER_DEBUG", "VKD3D_DEBUG"] {
        #[allow(unsafe_code, reason = "vkd3d can be silenced in no other way")]
        // SAFETY: there is no other thread yet.
        unsafe {
            std::env::set_var(name, "none");
        }
    }
    let ours = Library::load(&arguments.library.clone().map_or_else(build_library, Ok)?)?;
    let corpus = arguments.corpus.as_deref().unwrap_or(Path::new(CORPUS));
    if let Some(source) = arguments.peak_memory {
        return scaling::print_peak_memory(&ours, source);
    }
    if let Some(&[workload, index]) = arguments.probe.as_deref() {
        let workload = &WORKLOADS[workload];
        let input = Input::read(corpus, &workload.lines(corpus)?[index])?;
        return ours.output(workload.request, &input).map(drop).context("refused");
    }

    let wanted = |name: &str| arguments.filters.is_empty() || arguments.filters.iter().any(|part| name.contains(part));
    let workloads: Vec<_> = WORKLOADS.iter().enumerate().filter(|(_, workload)| wanted(workload.name)).collect();
    ensure!(!workloads.is_empty() || wanted(scaling::NAME), "no row has such a name");
    let peers = arguments.peer.iter().map(|path| Library::load(path)).collect::<Result<_>>()?;
    let bench = Bench { arguments, corpus, ours, peers };
    if !corpus.is_dir() && arguments.corpus.is_none() {
        println!("skipped the lists: there is no corpus at {}", corpus.display());
    } else if !workloads.is_empty() {
        println!("{}", Row::HEADING);
        let mut charted = Vec::new();
        for (number, workload) in workloads {
            let rows = bench.compare(number, workload)?.into_iter();
            charted.extend(rows.filter(|row| row.rival.is_some() && workload.baseline().is_none()));
        }
        if let Some(path) = &arguments.chart {
            fs::write(path, chart::draw(&charted)).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    if wanted(scaling::NAME) { scaling::run(&bench.ours, arguments.passes) } else { Ok(()) }
}

fn build_library() -> Result<PathBuf> {
    let prefix =
        dist::dist(&dist::Arguments { profile: "release".into(), libraries_only: false, dynamic_command: false })?;
    Ok(prefix.join("lib/libvkd3d-shader.so.1"))
}

impl Bench<'_> {
    /// Prints a row for each peer that can do the work, or for the workload's baseline.
    fn compare(&self, number: usize, workload: &Workload) -> Result<Vec<Row>> {
        let lines = workload.lines(self.corpus)?;
        let inputs = lines.iter().map(|line| Input::read(self.corpus, line)).collect::<Result<Vec<_>>>()?;
        let our_tasks = |request| inputs.iter().map(move |input| Some(self.ours.task(request, input)));
        let mut ours = Contender::new(&self.ours.name, our_tasks(workload.request));
        let mut rivals =
            Vec::from_iter(workload.baseline().map(|(name, other)| Contender::new(name, our_tasks(other))));
        for peer in self.peers.iter().filter(|peer| workload.baseline().is_none() && peer.offers(workload.request)) {
            let mut tasks = Vec::new();
            for (index, input) in inputs.iter().enumerate() {
                let is_safe = !peer.works_in_this_process() || self.survives(peer, number, index)?;
                if is_safe {
                    self.dump(peer, workload, input)?;
                }
                tasks.push(is_safe.then(|| peer.task(workload.request, input)));
            }
            rivals.push(Contender::new(&peer.name, tasks));
        }
        inputs.iter().try_for_each(|input| self.dump(&self.ours, workload, input))?;

        measure::race(std::iter::once(&mut ours).chain(&mut rivals).collect(), self.arguments.passes);
        rivals.retain(|rival| rival.best.iter().any(Option::is_some));
        let rivals: Vec<_> = if rivals.is_empty() { vec![None] } else { rivals.iter().map(Some).collect() };
        let mut rows = Vec::new();
        for rival in rivals {
            let row = |name, range: std::ops::Range<usize>| {
                Row::new(name, &ours.best[range.clone()], rival.map(|rival| (rival.name, &rival.best[range])))
            };
            println!("{}", rows.push_mut(row(workload.name, 0..inputs.len())));
            for (index, input) in inputs.iter().enumerate().filter(|_| self.arguments.each) {
                println!("{} {}", row("", index..index + 1), input.name);
            }
        }
        Ok(rows)
    }

    /// Peers crash or hang on some inputs, so each is first tried in a process of its own.
    fn survives(&self, peer: &Library, workload: usize, index: usize) -> Result<bool> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["bench", "--probe", &workload.to_string(), &index.to_string()])
            .args([Path::new("--library"), &peer.path, Path::new("--corpus"), self.corpus])
            .env("RUST_BACKTRACE", "0")
            .stderr(Stdio::null())
            .spawn()?;
        let start = Instant::now();
        while start.elapsed() < PEER_TIMEOUT {
            if let Some(status) = child.try_wait()? {
                return Ok(status.success());
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        child.kill()?;
        child.wait()?;
        Ok(false)
    }

    /// `NAME` is the shader, and `NAME.LIBRARY.spv` its module.
    fn dump(&self, library: &Library, workload: &Workload, input: &Input) -> Result<()> {
        let Some(folder) = self.arguments.dump.as_ref().filter(|_| workload.request.1 == Target::Spirv) else {
            return Ok(());
        };
        let Some(module) = library.output(workload.request, input) else { return Ok(()) };
        let name = input.name.replace('/', "-");
        let short_name = library.name.split(' ').next().unwrap_or_default();
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        fs::write(folder.join(&name), &input.bytes)?;
        Ok(fs::write(folder.join(format!("{name}.{short_name}.spv")), module)?)
    }
}
