//! `cargo xtask bench`: dxshade's time and size as ratios to a peer's, in one process and on one thread.
//!
//! Microseconds vary with the machine and its load, but ratios hold. So the two sides take turns on each input, each
//! keeps its best time, and a row is the geometric mean over the inputs that both accept.

mod dxil_spirv;
mod hlsl;
mod measure;
mod peer;
mod scaling;
mod vkd3d;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::measure::{Comparison, Contender};
use self::peer::Peer;
use self::workloads::{Input, WORKLOADS, Workload};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// An input on which a peer takes longer counts as refused.
const PEER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Run only the rows whose name contains one of these; `scaling` is one
    filters: Vec<String>,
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
    /// The Cargo profile to build with
    #[arg(long, default_value = "release")]
    profile: String,

    /// As a child: exit with success if the peer accepts this input of this workload.
    #[arg(long, hide = true, num_args = 2)]
    probe: Option<Vec<usize>>,
    /// As a child: compile standard input, and print the peak memory.
    #[arg(long, hide = true)]
    peak_memory: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    if cfg!(debug_assertions) {
        return run_optimised(&arguments.profile);
    }
    if arguments.peak_memory {
        return scaling::print_peak_memory();
    }
    let corpus = arguments.corpus.clone().unwrap_or_else(|| Path::new(ROOT).join("../shared/suites/corpus"));
    let peers = arguments.peer.iter().map(|path| Peer::load(path)).collect::<Result<Vec<_>>>()?;
    if let (Some(&[workload, index]), [peer]) = (arguments.probe.as_deref(), &peers[..]) {
        let workload = &WORKLOADS[workload];
        let input = Input::read(&corpus, &workload.lines(&corpus)?[index])?;
        return workload.peer.and_then(|request| peer.run(request, &input)).map(drop).context("refused");
    }

    let wanted = |name: &str| arguments.filters.is_empty() || arguments.filters.iter().any(|part| name.contains(part));
    let workloads: Vec<_> = WORKLOADS.iter().enumerate().filter(|(_, workload)| wanted(workload.name)).collect();
    ensure!(!workloads.is_empty() || wanted(scaling::NAME), "no row has such a name");
    if !corpus.is_dir() && arguments.corpus.is_none() {
        println!("skipped the lists: there is no corpus at {}", corpus.display());
    } else if !workloads.is_empty() {
        println!("{}", Comparison::HEADING);
        for (number, workload) in workloads {
            compare(arguments, &corpus, &peers, number, workload)?;
        }
    }
    if wanted(scaling::NAME) { scaling::run(arguments.passes) } else { Ok(()) }
}

/// The alias builds this program without optimisation, which is no way to time it.
fn run_optimised(profile: &str) -> Result<()> {
    const MARK: &str = "DXSHADE_BENCH_REBUILT";
    ensure!(std::env::var_os(MARK).is_none(), "the profile {profile} has debug assertions");
    let status = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--package", "xtask", "--profile", profile, "--manifest-path"])
        .args([format!("{ROOT}/Cargo.toml"), "--".into()])
        .args(std::env::args_os().skip(1))
        .envs([(MARK, "1"), ("VKD3D_SHADER_DEBUG", "none"), ("VKD3D_DEBUG", "none")])
        .status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}

/// Prints a row for each peer that can do the work, and one for the workload's baseline.
fn compare(arguments: &Arguments, corpus: &Path, peers: &[Peer], number: usize, workload: &Workload) -> Result<()> {
    let inputs = workload.lines(corpus)?.iter().map(|line| Input::read(corpus, line)).collect::<Result<Vec<_>>>()?;
    let mut rivals = Vec::new();
    if let Some(request) = workload.peer {
        for peer in peers.iter().filter(|peer| peer.offers(request)) {
            let mut tasks = Vec::new();
            for (index, input) in inputs.iter().enumerate() {
                let task: measure::Task<'_> = Box::new(move || peer.run(request, input));
                tasks.push(survives(peer, corpus, number, index)?.then_some(task));
            }
            rivals.push(Contender::new(&peer.name, tasks));
        }
    }
    rivals.extend(workload.baseline.map(|(name, prepare)| Contender::new(name, prepare(&inputs))));

    let mut ours = Contender::new("dxshade", (workload.ours)(&inputs));
    measure::race(std::iter::once(&mut ours).chain(&mut rivals).collect(), arguments.passes);
    rivals.retain(|rival| rival.accepted() > 0);
    let rivals: Vec<_> = if rivals.is_empty() { vec![None] } else { rivals.iter().map(Some).collect() };
    for rival in rivals {
        println!("{}", Comparison::new(workload.name, &ours, rival, 0..inputs.len()));
        for (index, input) in inputs.iter().enumerate().filter(|_| arguments.each) {
            println!("{}  {}", Comparison::new("", &ours, rival, index..index + 1), input.name);
        }
    }
    Ok(())
}

/// Peers crash or hang on some inputs, so each is first tried in a process of its own.
fn survives(peer: &Peer, corpus: &Path, workload: usize, index: usize) -> Result<bool> {
    let mut child = Command::new(std::env::current_exe()?)
        .args(["bench", "--probe", &workload.to_string(), &index.to_string()])
        .args([Path::new("--peer"), &peer.path, Path::new("--corpus"), corpus])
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
