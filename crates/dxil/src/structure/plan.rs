//! Decides where each block stands, and writes the regions around them.
//!
//! A branch costs nothing if its target is where control goes anyway at the end of the part that holds it. So a
//! region is only kept if something breaks out of it, and ordinary `if`s and loops come out as they were written.

use super::NONE;
use super::graph::{Ending, Graph, Irreducible, Weight};

/// How many `if`s and switches may be open before the largest side of a branch goes after one instead of in it.
/// Otherwise a long run of early exits would nest once for each. Tests lower both limits, so that small graphs reach
/// them.
const PLAIN_DEPTH: u32 = if cfg!(test) { 3 } else { 48 };

/// How many blocks may follow a loop before the rest stay inside it where they can. Each is one more region.
const PLAIN_EXITS: u32 = if cfg!(test) { 2 } else { 16 };

/// Blocks are named by their number, and a region by the index of the step that opened it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Comes before all edges to the block, in the part where its code will stand.
    Expect(u32),
    /// Comes before the loop of this header and the regions that wrap it, in the part where they will stand.
    ExpectLoop(u32),
    /// All of a block but its last instruction.
    Code(u32),
    /// A branch is taken, so the phis of its target get their values.
    Edge {
        from: u32,
        to: u32,
    },
    Block,
    /// Repeats until something breaks out.
    Loop(u32),
    /// Tests the condition of this block's branch.
    If(u32),
    Else,
    Switch(u32),
    /// All the cases of a switch that go to one block.
    Case {
        from: u32,
        to: u32,
    },
    End,
    Break(u32),
    Continue(u32),
    Return,
    /// A `Block` that nothing needed.
    Nothing,
}

#[derive(Clone, Copy)]
struct Place {
    /// It stands where the one branch to it is.
    is_inline: bool,
    /// The last of the blocks that follow its branches.
    last_follower: u32,
    /// The last of those that follow its loop.
    last_loop_follower: u32,
    /// The follower before it in the same list.
    previous: u32,
    /// How many blocks leave its loop and stand outside it.
    exits: u32,
    /// The header of the innermost loop in whose region it stands, not counting its own.
    around: u32,
    /// The step that goes to it from here.
    exit: Step,
    /// The index of its `Code`, and that of its loop's `End`.
    position: u32,
    loop_end: u32,
}

impl Place {
    const UNREACHED: Self = Self {
        is_inline: false,
        last_follower: NONE,
        last_loop_follower: NONE,
        previous: NONE,
        exits: 0,
        around: NONE,
        exit: Step::Nothing,
        position: NONE,
        loop_end: NONE,
    };
}

/// What surrounds the steps that are being written.
#[derive(Clone, Copy)]
struct Context {
    /// The block that control reaches if they end without an exit; `NONE` if they may not.
    next: u32,
    /// How many `if`s and switches are open.
    depth: u32,
}

enum Task {
    Write(Step),
    /// A block, and all that it dominates.
    Tree(u32, Context),
    Branch {
        from: u32,
        to: u32,
        context: Context,
    },
    /// Ends a region, after which the way to `next` is again `exit`.
    Close {
        region: u32,
        next: u32,
        exit: Step,
    },
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    pub(crate) has_loops: bool,
    places: Vec<Place>,
    /// What is left to write, last first.
    tasks: Vec<Task>,
}

impl Plan {
    pub(crate) fn make(&mut self, graph: &mut Graph) -> Result<(), Irreducible> {
        graph.analyse()?;
        self.place_blocks(graph);
        self.steps.clear();
        self.steps.push(Step::Expect(0));
        self.tasks.push(Task::Tree(0, Context { next: NONE, depth: 0 }));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Write(step) => self.steps.push(step),
                Task::Tree(block, context) => self.tree(graph, block, context),
                Task::Branch { from, to, context } => self.branch(graph, from, to, context),
                Task::Close { region, next, exit } => self.close(region, next, exit),
            }
        }
        Ok(())
    }

    /// Where the code of a block is among the steps, if it can be reached.
    #[inline]
    pub(crate) fn position(&self, block: u32) -> Option<u32> {
        Some(self.places[block as usize].position).filter(|&position| position != NONE)
    }

    /// The headers of the loops in whose regions a block stands, innermost first.
    pub(crate) fn loops_around(&self, block: u32) -> impl Iterator<Item = u32> {
        let place = &self.places[block as usize];
        let known = |header: u32| (header != NONE).then_some(header);
        let innermost = known(if place.loop_end == NONE { place.around } else { block });
        std::iter::successors(innermost, move |&header| known(self.places[header as usize].around))
    }

    /// The outermost loop around a block that has ended by the step at `position`.
    pub(crate) fn loop_left(&self, block: u32, position: u32) -> Option<u32> {
        self.loops_around(block).take_while(|&header| self.places[header as usize].loop_end < position).last()
    }

    fn place_blocks(&mut self, graph: &Graph) {
        self.places.clear();
        self.places.resize(graph.nodes.len(), Place::UNREACHED);
        self.has_loops = graph.nodes.iter().any(|node| node.is_header);
        for &block in &graph.order[1..] {
            let node = graph.node(block);
            let parent = graph.node(node.dominator);
            let parent_loop = if parent.is_header { node.dominator } else { parent.outer };
            let has_one_way_in = node.forward_edges == 1;
            if parent_loop == node.outer || has_one_way_in && self.stays_in_loop(graph, block, parent_loop) {
                self.place_with_dominator(graph, block);
            } else {
                self.place_after_loop(graph, block, parent_loop);
            }
        }
    }

    /// It stands in the same loops as its dominator, so whatever a block that stayed in a loop dominates stays with it.
    #[inline]
    fn place_with_dominator(&mut self, graph: &Graph, block: u32) {
        let node = graph.node(block);
        let parent = &mut self.places[node.dominator as usize];
        let around = if graph.node(node.dominator).is_header { node.dominator } else { parent.around };
        let is_inline = node.forward_edges == 1;
        let previous = if is_inline { NONE } else { std::mem::replace(&mut parent.last_follower, block) };
        let place = &mut self.places[block as usize];
        place.around = around;
        place.is_inline = is_inline;
        place.previous = previous;
    }

    /// It follows the outermost of the loops that it leaves, of which `innermost` is the first.
    fn place_after_loop(&mut self, graph: &Graph, block: u32, innermost: u32) {
        self.places[innermost as usize].exits += 1;
        let mut outermost = innermost;
        while graph.node(outermost).outer != graph.node(block).outer {
            outermost = graph.node(outermost).outer;
        }
        let header = &mut self.places[outermost as usize];
        let around = header.around;
        let previous = std::mem::replace(&mut header.last_loop_follower, block);
        let place = &mut self.places[block as usize];
        place.around = around;
        place.previous = previous;
    }

    /// Whether a block through which a loop is left may stand inside it, as the code before a `break` does.
    fn stays_in_loop(&self, graph: &Graph, block: u32, header: u32) -> bool {
        let node = graph.node(block);
        let only_passes_on = node.weight == Weight::Light && node.size == 1 && !graph.targets(block).is_empty();
        only_passes_on || node.weight != Weight::Convergent && self.places[header as usize].exits >= PLAIN_EXITS
    }

    fn tree(&mut self, graph: &Graph, block: u32, mut context: Context) {
        let Place { last_follower, last_loop_follower, .. } = self.places[block as usize];
        if graph.node(block).is_header {
            self.steps.push(Step::ExpectLoop(block));
            context = self.wrap(last_loop_follower, context);
            self.places[block as usize].exit = Step::Continue(self.steps.len() as u32);
            self.open(Step::Loop(block), context.next);
            context.next = block;
        }
        self.places[block as usize].position = self.steps.len() as u32;
        self.steps.push(Step::Code(block));
        context = self.wrap(last_follower, context);
        match (graph.node(block).ending, graph.targets(block)) {
            (_, []) => self.steps.push(Step::Return),
            (Ending::Branch, &[if_true, if_false]) => self.two_ways(graph, block, [if_true, if_false], context),
            (Ending::Switch, _) => self.switch(graph, block, context),
            (_, &[to, ..]) => self.branch(graph, block, to, context),
        }
    }

    fn switch(&mut self, graph: &Graph, from: u32, mut context: Context) {
        let targets = graph.targets(from);
        if context.depth >= PLAIN_DEPTH {
            let inline = targets.iter().copied().filter(|&to| self.is_inline(graph, from, to));
            if let Some(largest) = inline.max_by_key(|&to| graph.node(to).size) {
                self.places[largest as usize].is_inline = false;
                context = self.wrap(largest, context);
            }
        }
        self.open(Step::Switch(from), context.next);
        context.depth += 1;
        for &to in targets.iter().rev() {
            self.tasks.extend([Task::Branch { from, to, context }, Task::Write(Step::Case { from, to })]);
        }
    }

    /// Opens a region for each follower in a list, and gives the context inside all of them.
    fn wrap(&mut self, mut follower: u32, mut context: Context) -> Context {
        while follower != NONE {
            self.steps.push(Step::Expect(follower));
            self.tasks.push(Task::Tree(follower, context));
            // It becomes a `Block` if something breaks out of it.
            self.open(Step::Nothing, follower);
            context.next = follower;
            follower = self.places[follower as usize].previous;
        }
        context
    }

    /// Opens a region after which control reaches `next`. Breaking out of it is then the nearest way there.
    fn open(&mut self, step: Step, next: u32) {
        let region = self.steps.len() as u32;
        self.steps.push(step);
        let mut exit = Step::Nothing;
        if let Some(place) = self.places.get_mut(next as usize) {
            exit = place.exit;
            // A switch does not stand in the way of a `continue`.
            if !matches!((step, exit), (Step::Switch(_), Step::Continue(_))) {
                place.exit = Step::Break(region);
            }
        }
        self.tasks.push(Task::Close { region, next, exit });
    }

    fn close(&mut self, region: u32, next: u32, exit: Step) {
        if let Some(place) = self.places.get_mut(next as usize) {
            place.exit = exit;
        }
        match self.steps[region as usize] {
            Step::Nothing => return,
            Step::Loop(header) => self.places[header as usize].loop_end = self.steps.len() as u32,
            _ => {}
        }
        self.steps.push(Step::End);
    }

    fn is_inline(&self, graph: &Graph, from: u32, to: u32) -> bool {
        self.places[to as usize].is_inline && graph.node(to).dominator == from
    }

    fn branch(&mut self, graph: &Graph, from: u32, to: u32, context: Context) {
        if self.is_inline(graph, from, to) {
            self.steps.extend([Step::Expect(to), Step::Edge { from, to }]);
            return self.tasks.push(Task::Tree(to, context));
        }
        self.steps.push(Step::Edge { from, to });
        if to != context.next {
            let exit = self.places[to as usize].exit;
            if let Step::Break(region) = exit
                && let opener @ Step::Nothing = &mut self.steps[region as usize]
            {
                *opener = Step::Block;
            }
            self.steps.push(exit);
        }
    }

    /// Either both sides are parts of an `if`, or one is and leaves it by an exit, and the other comes after.
    fn two_ways(&mut self, graph: &Graph, from: u32, targets: [u32; 2], context: Context) {
        let size = targets.map(|to| if self.is_inline(graph, from, to) { graph.node(to).size } else { 0 });
        let leaves = |side: usize| size[side] == 0 && targets[side] != context.next;
        // The side that is alone in the `if`: one that only leaves, or else when nesting is deep the smaller.
        let alone = match (leaves(0), leaves(1)) {
            (true, _) => Some(0),
            (_, true) => Some(1),
            _ => (context.depth >= PLAIN_DEPTH).then_some(usize::from(size[1] < size[0])),
        };
        let side = |side: usize, context| Task::Branch { from, to: targets[side], context };
        let inner = Context { next: if alone.is_some() { NONE } else { context.next }, depth: context.depth + 1 };
        let end = Task::Write(Step::End);
        let otherwise = Task::Write(Step::Else);
        self.steps.push(Step::If(from));
        // Last first.
        match alone {
            None => self.tasks.extend([end, side(1, inner), otherwise, side(0, inner)]),
            Some(0) => self.tasks.extend([side(1, context), end, side(0, inner)]),
            Some(_) => self.tasks.extend([side(0, context), end, side(1, inner), otherwise]),
        }
    }
}
