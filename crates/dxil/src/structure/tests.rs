//! Runs random graphs and their plans side by side, with the same choices at each branch.

use super::{Ending, Graph, Irreducible, Plan, Step, Weight};

type Targets = Vec<Vec<u32>>;

fn plan(targets: &Targets, weight: impl Fn(u32) -> Weight) -> Result<(Graph, Plan), Irreducible> {
    let (mut graph, mut plan) = (Graph::default(), Plan::default());
    graph.reset(targets.len());
    for (block, targets) in (0..).zip(targets) {
        let ending = if targets.len() == 2 && block % 7 != 6 { Ending::Branch } else { Ending::Switch };
        graph.set(block, ending, weight(block), targets.iter().copied());
    }
    plan.make(&mut graph).map(|()| (graph, plan))
}

/// Any reducible graph is an acyclic one, with branches added from blocks to their dominators.
fn random_graph(random: &mut fastrand::Rng) -> Targets {
    let (count, reach) = (random.u32(1..120), random.u32(1..30));
    let mut targets: Targets = (0..count)
        .map(|block| {
            let ways =
                if block + 1 == count { 0 } else { [0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 5][random.usize(..15)] };
            (0..ways).map(|_| random.u32(block + 1..count.min(block + 1 + reach))).collect()
        })
        .collect();
    // The dominators of each block, one bit each, by the definition.
    let mut dominators = vec![u128::MAX; count as usize];
    dominators[0] = 0;
    for block in 0..count as usize {
        let own = dominators[block] | 1 << block;
        targets[block].iter().for_each(|&target| dominators[target as usize] &= own);
        let candidates: Vec<u32> = (0..=block as u32).filter(|candidate| own >> candidate & 1 != 0).collect();
        if random.u32(..4) == 0 {
            let position = random.usize(..=targets[block].len());
            targets[block].insert(position, candidates[random.usize(..candidates.len())]);
        }
    }
    targets
}

const PATH_LENGTH: usize = 200;

fn walk_graph(targets: &Targets, mut random: fastrand::Rng) -> Vec<u32> {
    std::iter::successors(Some(0), |&block| random.choice(&targets[block as usize]).copied())
        .take(PATH_LENGTH)
        .collect()
}

struct Regions {
    /// For each step that opens a region, the steps that begin its other parts, and its `End`.
    parts: Vec<Vec<usize>>,
    /// For each of those, the step that opened the region.
    opener: Vec<usize>,
    deepest: usize,
}

fn match_regions(steps: &[Step]) -> Regions {
    let mut parts = vec![Vec::new(); steps.len()];
    let mut opener = vec![0; steps.len()];
    let mut open = Vec::new();
    let mut deepest = 0;
    for (index, step) in steps.iter().enumerate() {
        match *step {
            Step::Block | Step::Loop(_) | Step::If(_) | Step::Switch(_) => open.push(index),
            Step::Else | Step::Case { .. } | Step::End => {
                opener[index] = if *step == Step::End { open.pop() } else { open.last().copied() }.unwrap();
                parts[opener[index]].push(index);
            }
            Step::Break(region) | Step::Continue(region) => assert!(open.contains(&(region as usize))),
            _ => {}
        }
        deepest = deepest.max(open.len());
    }
    assert!(open.is_empty());
    Regions { parts, opener, deepest }
}

fn walk_plan(targets: &Targets, steps: &[Step], mut random: fastrand::Rng) -> Vec<u32> {
    let Regions { parts, opener, .. } = match_regions(steps);
    let end = |region: usize| *parts[region].last().unwrap();
    let mut path = Vec::new();
    let mut index = 0;
    let mut chosen = None;
    let mut edge = None;
    while path.len() < PATH_LENGTH {
        match steps[index] {
            Step::Code(block) => {
                assert_eq!(edge.take(), path.last().map(|&from| (from, block)), "one edge leads to each block");
                path.push(block);
                chosen = random.choice(&targets[block as usize]).copied();
            }
            Step::Edge { from, to } => assert_eq!(edge.replace((from, to)), None),
            Step::If(block) if chosen != Some(targets[block as usize][0]) => index = parts[index][0],
            Step::Switch(from) => {
                let wanted = Step::Case { from, to: chosen.unwrap() };
                index = *parts[index].iter().find(|&&part| steps[part] == wanted).unwrap();
            }
            Step::Else | Step::Case { .. } => index = end(opener[index]),
            Step::End if matches!(steps[opener[index]], Step::Loop(_)) => index = opener[index],
            Step::Break(region) => index = end(region as usize),
            Step::Continue(region) => index = region as usize,
            Step::Return => break,
            _ => {}
        }
        index += 1;
    }
    path
}

#[test]
fn a_plan_takes_the_path_of_its_graph() {
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let targets = random_graph(&mut random);
        let weight = |block| {
            [Weight::Light, Weight::Light, Weight::Heavy, Weight::Convergent][(block as usize ^ seed as usize) % 4]
        };
        let (_, plan) = plan(&targets, weight).unwrap();
        let mut placed: Vec<_> = plan
            .steps
            .iter()
            .filter_map(|step| if let Step::Code(block) = step { Some(block) } else { None })
            .collect();
        placed.sort_unstable();
        assert!(placed.windows(2).all(|pair| pair[0] != pair[1]), "seed {seed}: a block is copied");
        for _ in 0..8 {
            let choices = random.fork();
            assert_eq!(walk_plan(&targets, &plan.steps, choices.clone()), walk_graph(&targets, choices), "seed {seed}");
        }
    }
}

#[test]
fn a_loop_with_two_entries_is_refused() {
    let graph = vec![vec![1, 2], vec![2], vec![1, 3], vec![]];
    assert_eq!(plan(&graph, |_| Weight::Light).err(), Some(Irreducible { from: 1, to: 2 }));
}

#[test]
fn only_a_light_exit_stays_in_its_loop() {
    let graph = vec![vec![1], vec![3, 2], vec![1, 4], vec![4], vec![]];
    for (weight, loops) in [(Weight::Light, 1), (Weight::Heavy, 0), (Weight::Convergent, 0)] {
        let (_, plan) = plan(&graph, |_| weight).unwrap();
        assert_eq!((plan.loops_around(3).count(), plan.loops_around(4).count()), (loops, 0));
    }
}

#[test]
fn plain_ifs_need_no_other_region() {
    let (_, plan) = plan(&vec![vec![1, 4], vec![2, 3], vec![4], vec![4], vec![]], |_| Weight::Heavy).unwrap();
    assert!(!plan.steps.iter().any(|step| matches!(step, Step::Block | Step::Break(_))));
}

#[test]
fn a_long_run_of_early_exits_stays_shallow() {
    let count = 20_000;
    let graph: Targets =
        (0..count).map(|block| if block + 1 == count { vec![] } else { vec![block + 1, count - 1] }).collect();
    let (_, plan) = plan(&graph, |_| Weight::Heavy).unwrap();
    assert!(match_regions(&plan.steps).deepest < 64);
}
