//! Random programs must do the same after they are written again. They are on integers, which are exact, and full of
//! what a register allocator gets wrong: swizzles, partial writes, swaps, and exits from deep inside.

use std::fmt::Write;

use dxshade_base::{Mask, Swizzle};

use super::{interpreter, rewrite};
use crate::{EXACT, assemble, disassemble};

const PROGRAMS: u64 = 100;
const TEMPS: u32 = 4;
const DEEPEST: u32 = 3;

const DECLARATIONS: &str = "ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[16], dynamicIndexed
dcl_resource_texture2d (uint,uint,uint,uint) t0
dcl_uav_raw u2
dcl_input_ps constant v0.xyzw
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_temps 8
dcl_indexableTemp x0[2], 4
";

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    depth: u32,
    in_loop: bool,
    can_break: bool,
    in_subroutine: bool,
}

struct Generator {
    random: fastrand::Rng,
    text: String,
}

impl Generator {
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn destination(&mut self) -> String {
        let mask = if self.random.bool() { Mask::lane(self.random.u8(..4)) } else { Mask::new(self.random.u8(1..16)) };
        format!("r{}.{mask}", self.random.u32(..TEMPS))
    }

    fn scalar(&mut self) -> String {
        format!("r{}.{}", self.random.u32(..TEMPS), Mask::lane(self.random.u8(..4)))
    }

    fn constant(&mut self) -> String {
        let numbers = ["0", "1", "2", "3", "4", "7", "8", "15", "255", "-1", "-16"];
        let [x, y, z, w] =
            if self.random.bool() { [self.pick(&numbers); 4] } else { [(); 4].map(|()| self.pick(&numbers)) };
        format!("l({x}, {y}, {z}, {w})")
    }

    fn source(&mut self) -> String {
        let swizzle = if self.random.u8(..4) == 0 { Swizzle::IDENTITY } else { Swizzle(self.random.u8(..)) };
        match self.random.u8(..10) {
            0 => self.constant(),
            1 => format!("v0.{swizzle}"),
            2 => format!("cb0[{}].{swizzle}", self.random.u8(..2)),
            _ => format!("r{}.{swizzle}", self.random.u32(..TEMPS)),
        }
    }

    fn computation(&mut self) {
        let to = self.destination();
        let scalar = self.scalar();
        let constant = self.constant();
        let [a, b, c] = [(); 3].map(|()| self.source());
        let binary =
            self.pick(&["iadd", "iadd", "iadd", "xor", "or", "and", "imax", "umin", "ilt", "ieq", "ine", "ult"]);
        let shift = self.pick(&["ishl", "ushr", "ishr", "and", "and", "iadd"]);
        let stored = Mask::first(self.random.u8(1..5));
        let row = self.random.u8(..2);
        match self.random.u8(..24) {
            0..=3 => self.line(format_args!("mov {to}, {a}")),
            4..=10 => self.line(format_args!("{binary} {to}, {a}, {b}")),
            11..=14 => self.line(format_args!("{shift} {to}, {a}, {constant}")),
            15 => self.line(format_args!("movc {to}, {a}, {b}, {c}")),
            16 => self.line(format_args!("imul null, {to}, {a}, {b}")),
            17 => self.line(format_args!("udiv r4.xyzw, {to}, {a}, {b}\nxor r0.xy, r0.xyxx, r4.zwzz")),
            18 => self.line(format_args!("ineg {to}, {a}")),
            19 => self.line(format_args!("ld {to}, {a}, t0.zxwy")),
            20 => self.line(format_args!("and r4.x, {scalar}, l(7)\niadd {to}, cb0[r4.x + 2].wxyz, {a}")),
            21 => self
                .line(format_args!("and r4.x, {scalar}, l(1)\nmov x0[r4.x].{stored}, {a}\nmov {to}, x0[{row}].yzwx")),
            _ => self.line(format_args!("store_raw u2.{stored}, l({}), {a}", 4 * row)),
        }
    }

    /// A way out, if there is one here.
    fn exit(&mut self, here: Surroundings) -> Option<&'static str> {
        let exits = [(here.can_break, "break"), (here.in_loop, "continue"), (here.in_subroutine, "ret")];
        let (is_possible, exit) = exits[self.random.usize(..3)];
        is_possible.then_some(exit)
    }

    fn statements(&mut self, here: Surroundings) {
        let inner = Surroundings { depth: here.depth + 1, ..here };
        for _ in 0..self.random.u32(..if here.depth == 0 { 24 } else { 6 }) {
            let (scalar, test) = (self.scalar(), self.pick(&["z", "nz"]));
            match self.random.u8(..if here.depth < DEEPEST { 24 } else { 17 }) {
                16 if let Some(exit) = self.exit(here) => self.line(format_args!("{exit}c_{test} {scalar}")),
                17 if !here.in_subroutine => self.line(format_args!("call label0")),
                18..=21 => {
                    self.line(format_args!("and r4.x, {scalar}, l(1)\nif_{test} r4.x"));
                    self.part(inner);
                    if self.random.bool() {
                        self.line(format_args!("else"));
                        self.part(inner);
                    }
                    self.line(format_args!("endif"));
                }
                22 => {
                    let count = format!("r{}.{}", 5 + u8::from(here.in_subroutine), Mask::lane(here.depth as u8));
                    self.line(format_args!("mov {count}, l(0)\nloop\nige r4.x, {count}, l(3)\nbreakc_nz r4.x"));
                    self.line(format_args!("iadd {count}, {count}, l(1)"));
                    self.statements(Surroundings { in_loop: true, can_break: true, ..inner });
                    self.line(format_args!("endloop"));
                }
                23 => {
                    self.line(format_args!("and r4.x, {scalar}, l(3)\nswitch r4.x"));
                    for label in ["case l(0)", "case l(1)\ncase l(2)", "default"] {
                        self.line(format_args!("{label}"));
                        self.statements(Surroundings { can_break: true, ..inner });
                        self.line(format_args!("break"));
                    }
                    self.line(format_args!("endswitch"));
                }
                _ => self.computation(),
            }
        }
    }

    fn part(&mut self, here: Surroundings) {
        self.statements(here);
        if let Some(exit) = self.exit(here).filter(|_| self.random.bool()) {
            self.line(format_args!("{exit}"));
        }
    }

    fn program(mut self) -> String {
        for register in (0..TEMPS).map(|number| format!("r{number}")).chain(["x0[0]".into(), "x0[1]".into()]) {
            let row = self.random.u8(..16);
            self.line(format_args!("mov {register}.xyzw, cb0[{row}].xyzw"));
        }
        self.statements(Surroundings::default());
        let swizzle = Swizzle(self.random.u8(..));
        self.line(format_args!("mov o0.xyzw, r0.xyzw\nmov o1.xyzw, r1.{swizzle}\nret\nlabel label0"));
        self.statements(Surroundings { in_subroutine: true, depth: 1, ..Surroundings::default() });
        self.text + "ret\n"
    }
}

#[test]
fn random_programs_do_the_same_when_written_again() {
    for seed in 0..PROGRAMS {
        let text = Generator { random: fastrand::Rng::with_seed(seed), text: DECLARATIONS.into() }.program();
        let original = assemble(&text).unwrap();
        for optimize in [false, true] {
            let written = rewrite(&original, optimize).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
            let differs = |&input: &u32| interpreter::run(&original, input) != interpreter::run(&written, input);
            let listing = || disassemble(&written, EXACT).unwrap();
            assert!(!(0..4).any(|input| differs(&input)), "seed {seed}:\n{text}\nbecame\n{}", listing());
        }
    }
}
