//! Runs the few instructions that random programs have, or that the selector makes of them.

use std::collections::HashMap;

use dxshade_container::Container;
use dxshade_sm4::{Instruction, Kind, Opcode, Operand, Program, Role, Type};

type Row = [u32; 4];

/// What a register holds before it is written, so that reading it shows.
const JUNK: Row = [0xdead_0001, 0xdead_0002, 0xdead_0003, 0xdead_0004];

/// All that a program does: the address and the words of each store, and then its outputs.
pub(super) fn run(bytecode: &[u8], seed: u32) -> Vec<Vec<u32>> {
    let container = Container::parse(bytecode).unwrap();
    let encoded = Program::of(&container).unwrap().instructions().map(Result::unwrap).filter(|it| !it.is_declaration());
    let decode = |encoded: dxshade_sm4::Encoded<'_>| {
        let mut instruction = Instruction::default();
        encoded.decode(&mut instruction).unwrap();
        instruction
    };
    let mut state = State { seed, registers: HashMap::new(), effects: Vec::new() };
    state.run(&encoded.map(decode).collect::<Vec<_>>(), 0);
    let outputs = [0, 1].map(|number| state.registers[&(Kind::Output as u8, [number, 0])].to_vec());
    [state.effects, outputs.to_vec()].concat()
}

/// The first of `wanted` after a position, in the same region as that or in one around it.
fn find(code: &[Instruction], from: usize, wanted: impl Fn(&Instruction) -> bool) -> usize {
    let mut depth = 0;
    let is_it = |instruction: &Instruction| {
        let is_wanted = depth == 0 && wanted(instruction);
        match instruction.opcode {
            Opcode::If | Opcode::Loop | Opcode::Switch => depth += 1,
            Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch if depth > 0 => depth -= 1,
            _ => {}
        }
        is_wanted
    };
    from + 1 + code[from + 1..].iter().position(is_it).unwrap()
}

struct State {
    seed: u32,
    registers: HashMap<(u8, [u32; 2]), Row>,
    effects: Vec<Vec<u32>>,
}

impl State {
    fn run(&mut self, code: &[Instruction], mut at: usize) {
        use Opcode::*;
        loop {
            let instruction = &code[at];
            let first = || self.read(instruction, 0)[0];
            let fails =
                instruction.opcode.is(dxshade_sm4::Flags::TEST) && (first() != 0) != instruction.tests_nonzero();
            let next = |wanted: &[Opcode]| find(code, at, |other| wanted.contains(&other.opcode));
            match instruction.opcode {
                If if fails => at = next(&[Else, EndIf]),
                _ if fails => {}
                Else => at = next(&[EndIf]),
                Break | BreakC => at = next(&[EndLoop, EndSwitch]),
                Continue | ContinueC => at = next(&[EndLoop]) - 1,
                EndLoop => {
                    let is_start = |&start: &usize| {
                        code[start].opcode == Loop && find(code, start, |it| it.opcode == EndLoop) == at
                    };
                    at = (0..at).rfind(is_start).unwrap();
                }
                // The default comes last.
                Switch => {
                    at = find(code, at, |it| it.opcode == Default || it.opcode == Case && it[0].values[0] == first())
                }
                Call => {
                    let is_label = |it: &Instruction| it.opcode == Label && it[0].values == instruction[0].values;
                    self.run(code, code.iter().position(is_label).unwrap() + 1);
                }
                Ret | RetC => return,
                If | EndIf | Loop | Case | Default | EndSwitch => {}
                StoreRaw => {
                    let words = &self.read(instruction, 2)[..instruction[0].mask().count().into()];
                    let address = self.read(instruction, 1)[0];
                    self.effects
                        .extend((0..).zip(words).map(|(index, &word)| vec![address.wrapping_add(4 * index), word]));
                }
                _ => self.compute(instruction),
            }
            at += 1;
        }
    }

    fn key(&self, instruction: &Instruction, operand: &Operand) -> (u8, [u32; 2]) {
        let index = |dimension: usize| {
            let added =
                operand.relative(dimension).map_or(0, |nested| self.lanes(instruction, &instruction[nested])[0]);
            operand.values[dimension].wrapping_add(added)
        };
        (operand.kind() as u8, [index(0), index(1)])
    }

    fn lanes(&self, instruction: &Instruction, operand: &Operand) -> Row {
        let key = self.key(instruction, operand);
        let row = match operand.kind() {
            Kind::Immediate32 => return operand.values,
            Kind::Input | Kind::ConstantBuffer => self.noise(&[key.0.into(), key.1[0], key.1[1]]),
            _ => self.registers.get(&key).copied().unwrap_or(JUNK),
        };
        [0, 1, 2, 3].map(|position| row[usize::from(operand.swizzle().lane(position))])
    }

    fn read(&self, instruction: &Instruction, position: usize) -> Row {
        let operand = &instruction[position];
        let slot = instruction.opcode.row().operands[position];
        assert!(!operand.has_modifier() || slot.ty == Type::Int);
        self.lanes(instruction, operand).map(|lane| if operand.negate() { lane.wrapping_neg() } else { lane })
    }

    /// Small numbers, so that comparisons go both ways.
    fn noise(&self, key: &[u32]) -> Row {
        let seed =
            key.iter().fold(u64::from(self.seed), |seed, &word| seed.wrapping_mul(0x1_0001_0003) ^ u64::from(word));
        let mut random = fastrand::Rng::with_seed(seed);
        [(); 4].map(|()| random.i32(-3..8).cast_unsigned())
    }

    fn compute(&mut self, instruction: &Instruction) {
        let row = instruction.opcode.row();
        let count = instruction.destinations().len();
        let sources = [0, 1, 2, 3].map(|index| match row.operands.get(count + index) {
            Some(slot) if slot.role != Role::Resource => self.read(instruction, count + index),
            _ => [0; 4],
        });
        let [x, y, _, level] = sources[0];
        let texel = self.noise(&[x, y, level]);
        for (index, destination) in
            instruction.destinations().iter().enumerate().filter(|(_, it)| it.kind() != Kind::Null)
        {
            let register = self.registers.entry(self.key(instruction, destination)).or_insert(JUNK);
            for lane in destination.mask().lanes() {
                register[usize::from(lane)] = match instruction.opcode {
                    Opcode::Ld => texel[usize::from(instruction[2].swizzle().lane(lane))],
                    opcode => evaluate(opcode, index, sources.map(|source| source[usize::from(lane)])),
                };
            }
        }
    }
}

fn evaluate(opcode: Opcode, destination: usize, [a, b, c, d]: Row) -> u32 {
    use Opcode::*;
    let mask = |holds: bool| u32::from(holds).wrapping_neg();
    let field = (1u32 << (a & 31)) - 1;
    match (opcode, destination) {
        (Mov, _) => a,
        (MovC, _) if a != 0 => b,
        (MovC, _) => c,
        (IAdd, _) => a.wrapping_add(b),
        (INeg, _) => a.wrapping_neg(),
        (IMul, 1) => a.wrapping_mul(b),
        (IMad, _) => a.wrapping_mul(b).wrapping_add(c),
        (UDiv, 0) => a.checked_div(b).unwrap_or(!0),
        (UDiv, _) => a.checked_rem(b).unwrap_or(!0),
        (IMax, _) => a.cast_signed().max(b.cast_signed()).cast_unsigned(),
        (UMin, _) => a.min(b),
        (And, _) => a & b,
        (Or, _) => a | b,
        (Xor, _) => a ^ b,
        (Not, _) => !a,
        (IShl, _) => a.wrapping_shl(b),
        (UShr, _) => a.wrapping_shr(b),
        (IShr, _) => a.cast_signed().wrapping_shr(b).cast_unsigned(),
        (UBfe, _) => c.wrapping_shr(b) & field,
        (Bfi, _) => (c & field).wrapping_shl(b) | d & !field.wrapping_shl(b),
        (IEq, _) => mask(a == b),
        (INe, _) => mask(a != b),
        (ILt, _) => mask(a.cast_signed() < b.cast_signed()),
        (IGe, _) => mask(a.cast_signed() >= b.cast_signed()),
        (ULt, _) => mask(a < b),
        (UGe, _) => mask(a >= b),
        _ => panic!("the interpreter has no {opcode}"),
    }
}
