//! Random statements and functions.

use std::rc::Rc;

use super::expression::{Expression, Meaning, cast, lanewise, list};
use super::place::{Place, Variable};
use super::types::{Scalar, Shape, Type};
use super::{Code, Generator, Memory, TRACE};

/// How a statement ends.
#[derive(PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Vec<u32>),
}

type Statement = Code<Flow>;

/// What encloses a statement.
#[derive(Clone, Default)]
struct Context {
    depth: usize,
    can_break: bool,
    can_continue: bool,
    forbids_return: bool,
    forbids_attributes: bool,
    result: Option<Type>,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    In,
    Out,
    InOut,
}

pub(super) struct Function {
    name: String,
    parameters: Vec<(Passing, Variable)>,
    result: Option<Type>,
    body: Statement,
}

const MAX_DEPTH: usize = 3;

fn effect(text: String, run: impl Fn(&mut Memory) + 'static) -> Statement {
    Code::new(text, move |memory| {
        run(memory);
        Flow::Next
    })
}

fn assignment(head: &str, place: Place, value: Expression) -> Statement {
    effect(format!("{head} = {};\n", value.text), move |memory| {
        let value = (value.run)(memory);
        place.write(memory, &value);
    })
}

fn sequence(statements: Vec<Statement>) -> Statement {
    Code::new(statements.iter().map(|statement| statement.text.as_str()).collect(), move |memory| {
        statements
            .iter()
            .map(|statement| (statement.run)(memory))
            .find(|flow| *flow != Flow::Next)
            .unwrap_or(Flow::Next)
    })
}

fn braced(statements: Vec<Statement>) -> Statement {
    let Code { text, run } = sequence(statements);
    Code { text: format!("{{\n{}}}\n", text.lines().map(|line| format!("    {line}\n")).collect::<String>()), run }
}

/// Adds each lane of a place to the program's result.
fn note(place: &Place) -> Option<Statement> {
    let Type::Numbers(scalar, shape) = place.ty else { return None };
    let weights: Vec<u32> = (0..shape.columns as u32).map(|lane| 1 + 26 * lane * lane).collect();
    let value = cast(place.read(), scalar, Scalar::Int, shape);
    let row = Type::Numbers(Scalar::Uint, Shape::vector(shape.columns));
    let factors = weights.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let line = |index: usize| {
        let index = if shape.rows > 1 { format!("[{index}]") } else { String::new() };
        format!("trace = trace * 16777619u + dot(({row}){}{index}, {row}({factors}));\n", value.text)
    };
    Some(effect((0..shape.rows).map(line).collect(), move |memory| {
        for row in (value.run)(memory).chunks(shape.columns) {
            let terms = row.iter().zip(&weights).map(|(lane, &weight)| lane.wrapping_mul(weight));
            memory[TRACE] = terms.fold(memory[TRACE].wrapping_mul(16_777_619), u32::wrapping_add);
        }
    }))
}

impl Generator {
    pub(super) fn static_variable(&mut self) -> Statement {
        let (ty, is_writable) = (self.any_type(), self.random.bool());
        let value = list("{", ty.parts().into_iter().map(|(scalar, shape)| self.literal(scalar, shape)).collect(), "}");
        let mut variable = self.allocate(ty, is_writable);
        variable.is_static = true;
        self.variables.push(variable.clone());
        assignment(
            &format!("static {}{}", if is_writable { "" } else { "const " }, variable.head()),
            variable.whole(),
            value,
        )
    }

    pub(super) fn function(&mut self) -> String {
        let outer = self.variables.len();
        let (mut parameters, mut statements) = (Vec::new(), Vec::new());
        for _ in 0..self.random.u32(1..4) {
            let passing = self.one_of(&[Passing::In, Passing::In, Passing::Out, Passing::InOut, Passing::InOut]);
            let ty = self.any_type();
            let mut parameter = self.allocate(ty, true);
            parameter.is_parameter = true;
            if passing == Passing::Out {
                statements.push(self.fill(&parameter));
            }
            self.variables.push(parameter.clone());
            parameters.push((passing, parameter));
        }
        let result = Some(self.any_type()).filter(|ty| !matches!(ty, Type::Array(..)) && !self.one_in(4));
        let context = Context { result: result.clone(), ..Context::default() };
        (self.statements, self.calls) = (6, 1);
        statements.extend(self.statements(&context, 4));
        statements.push(self.exit_function(&context));
        self.variables.truncate(outer);

        let head = |(passing, parameter): &(Passing, Variable)| {
            ["", "out ", "inout "][*passing as usize].to_owned() + &parameter.head()
        };
        let name = format!("f{}", self.functions.len());
        let body = braced(statements);
        let returned = result.as_ref().map_or("void".into(), Type::to_string);
        let text =
            format!("{returned} {name}({})\n{}", parameters.iter().map(head).collect::<Vec<_>>().join(", "), body.text);
        self.functions.push(Rc::new(Function { name, parameters, result, body }));
        text
    }

    pub(super) fn main_body(&mut self) -> Statement {
        (self.statements, self.calls) = (16, 3);
        let mut statements: Vec<_> = (0..3).map(|_| self.declaration()).collect();
        statements.extend(self.statements(&Context::default(), 9));
        let written = self.variables.iter().filter(|variable| variable.is_writable);
        statements.extend(written.flat_map(|variable| variable.whole().tree()).filter_map(|place| note(&place)));
        braced(statements)
    }

    fn statements(&mut self, context: &Context, most: u32) -> Vec<Statement> {
        let count = self.random.u32(most / 2..=most).min(self.statements).max(1);
        self.statements = self.statements.saturating_sub(count);
        (0..count).map(|_| self.statement(context)).collect()
    }

    /// It may end in an exit.
    fn block(&mut self, context: &Context, may_exit: bool) -> Statement {
        let outer = self.variables.len();
        let context = Context { depth: context.depth + 1, ..context.clone() };
        let mut statements = self.statements(&context, 3);
        match self.random.u32(..if may_exit { 7 } else { 1 }) {
            1 | 2 if context.can_break => statements.push(Code::new("break;\n".into(), |_| Flow::Break)),
            3 | 4 if context.can_continue => statements.push(Code::new("continue;\n".into(), |_| Flow::Continue)),
            5 if !context.forbids_return => statements.extend([self.note_something(), self.exit_function(&context)]),
            _ => {}
        }
        self.variables.truncate(outer);
        braced(statements)
    }

    fn statement(&mut self, context: &Context) -> Statement {
        let written = self.variable(|variable| variable.is_writable);
        match (self.random.u32(..if context.depth < MAX_DEPTH { 16 } else { 9 }), written) {
            (0 | 1, _) if self.calls > 0 && !self.functions.is_empty() => self.call(),
            (0..6, Some(variable)) => self.update(&variable),
            (6, Some(variable)) => self.fill(&variable),
            (7, _) => self.note_something(),
            (9..12, _) => self.branch(context),
            (12..15, _) => self.repetition(context),
            (15, _) => self.switch(context),
            _ => self.declaration(),
        }
    }

    fn note_something(&mut self) -> Statement {
        let variable = self.variable(|_| true);
        sequence(variable.and_then(|variable| note(&self.numbers_in(&variable, 1).0)).into_iter().collect())
    }

    /// A place of this very type, or else a new variable and its declaration.
    fn holder(&mut self, ty: &Type, fits: impl Fn(&Variable) -> bool) -> (Option<Statement>, Variable, Place) {
        let places = |variable: &Variable| {
            variable.whole().tree().into_iter().filter(|place| place.ty == *ty).collect::<Vec<_>>()
        };
        let (declaration, variable) = match self.variable(|variable| fits(variable) && !places(variable).is_empty()) {
            Some(variable) => (None, variable),
            None => (Some(self.declaration_of(ty.clone())), self.variables[self.variables.len() - 1].clone()),
        };
        let mut places = places(&variable);
        (declaration, variable, places.swap_remove(self.random.usize(..places.len())))
    }

    /// A value of any type, after what must be declared for it.
    fn value(&mut self, ty: &Type) -> (Option<Statement>, Expression) {
        if let Type::Numbers(scalar, shape) = *ty {
            return (None, self.expression(scalar, shape, 2));
        }
        let (declaration, _, place) = self.holder(ty, |_| true);
        (declaration, place.read())
    }

    fn declaration(&mut self) -> Statement {
        let ty = self.any_type();
        self.declaration_of(ty)
    }

    fn declaration_of(&mut self, ty: Type) -> Statement {
        let value = match ty {
            Type::Numbers(scalar, shape) => self.expression(scalar, shape, 2),
            _ => list(
                "{",
                ty.parts().into_iter().map(|(scalar, shape)| self.expression(scalar, shape, 0)).collect(),
                "}",
            ),
        };
        let variable = self.declare(ty, true);
        assignment(&variable.head(), variable.whole(), value)
    }

    /// Writes all of a variable.
    fn fill(&mut self, variable: &Variable) -> Statement {
        let (declaration, value) = self.value(&variable.ty);
        sequence(declaration.into_iter().chain([assignment(&variable.name, variable.whole(), value)]).collect())
    }

    /// Writes part of one.
    fn update(&mut self, variable: &Variable) -> Statement {
        const COMPOUND: [(&str, Meaning); 4] = [
            ("$0 += $1", |a, b, _| a + b),
            ("$0 -= $1", |a, b, _| a - b),
            ("$0 ^= $1", |a, b, _| a ^ b),
            ("$0++", |a, _, _| a + 1),
        ];
        let depth = self.random.u32(..3);
        let count = self.random.usize(1..=4);
        // FXC can lose a write at a computed index to an array that is a parameter.
        let found = self.numbers_in(variable, if self.is_for_fxc && variable.is_parameter { 0 } else { depth });
        let scalar = found.1;
        let place = if self.random.bool() { found.0 } else { self.swizzled(found, count, true) };
        let shape = place.ty.parts()[0].1;
        let value = self.expression(scalar, shape, 3);
        if !matches!(scalar, Scalar::Int | Scalar::Uint) || self.random.bool() {
            return assignment(&place.lanes.text.clone(), place, value);
        }
        let (text, each) = self.one_of(&COMPOUND);
        let result = lanewise(text, scalar, vec![place.read(), value], shape.lanes(), each);
        Code { text: format!("{};\n", result.text), run: assignment("", place, result).run }
    }

    fn exit_function(&mut self, context: &Context) -> Statement {
        let Some(ty) = &context.result else { return Code::new("return;\n".into(), |_| Flow::Return(Vec::new())) };
        let (declaration, value) = self.value(ty);
        let exit = Code::new(format!("return {};\n", value.text), move |memory| Flow::Return((value.run)(memory)));
        sequence(declaration.into_iter().chain([exit]).collect())
    }

    fn call(&mut self) -> Statement {
        self.calls -= 1;
        let function = self.one_of(&self.functions.clone());
        let mut statements = Vec::new();
        let mut arguments = Vec::new();
        let mut copied_back = Vec::new();
        let mut taken = Vec::new();
        for (passing, parameter) in &function.parameters {
            let (declaration, argument) = if *passing == Passing::In {
                self.value(&parameter.ty)
            } else {
                // Nothing is written twice, so the order of writing back does not matter.
                let is_free = |variable: &Variable| {
                    variable.is_writable && !variable.is_static && !taken.contains(&variable.name)
                };
                let (declaration, variable, place) = self.holder(&parameter.ty, is_free);
                let argument = place.read();
                taken.push(variable.name);
                copied_back.push((parameter.whole().read(), place));
                (declaration, argument)
            };
            statements.extend(declaration);
            arguments.push(argument);
        }
        let arguments = list(&format!("{}(", function.name), arguments, ")");
        let result = function.result.clone();
        let call = Code::new(arguments.text, move |memory| {
            let mut lanes = (arguments.run)(memory).into_iter();
            for (_, parameter) in &function.parameters {
                parameter.whole().write(memory, &lanes.by_ref().take(parameter.ty.lanes()).collect::<Vec<_>>());
            }
            let flow = (function.body.run)(memory);
            for (parameter, place) in &copied_back {
                let value = (parameter.run)(memory);
                place.write(memory, &value);
            }
            if let Flow::Return(value) = flow { value } else { Vec::new() }
        });
        statements.push(match result.map(|ty| self.declare(ty, true)) {
            Some(variable) => assignment(&variable.head(), variable.whole(), call),
            None => effect(format!("{};\n", call.text), move |memory| drop((call.run)(memory))),
        });
        sequence(statements)
    }

    fn branch(&mut self, context: &Context) -> Statement {
        let attributes = if context.forbids_attributes { &[""; 4] } else { &["", "", "[branch] ", "[flatten] "] };
        let attribute = self.one_of(attributes);
        let condition = self.condition();
        let (context, held_calls) = match attribute {
            // FXC refuses to flatten around what asks to stay a branch.
            "[flatten] " => (&Context { depth: MAX_DEPTH, ..context.clone() }, std::mem::take(&mut self.calls)),
            // It can merge a `[branch]` with what is inside, and then complains of two attributes.
            "[branch] " => (&Context { forbids_attributes: self.is_for_fxc, ..context.clone() }, 0),
            _ => (context, 0),
        };
        let then = self.block(context, true);
        let otherwise = self.random.bool().then(|| self.block(context, false));
        self.calls += held_calls;
        let rest = otherwise.as_ref().map_or(String::new(), |otherwise| format!("else\n{}", otherwise.text));
        Code::new(format!("{attribute}if ({})\n{}{rest}", condition.text, then.text), move |memory| {
            let taken = if (condition.run)(memory)[0] != 0 { Some(&then) } else { otherwise.as_ref() };
            taken.map_or(Flow::Next, |block| (block.run)(memory))
        })
    }

    /// A `for`, `while` or `do` of up to three rounds.
    fn repetition(&mut self, context: &Context) -> Statement {
        let (outer, is_fixed) = (self.variables.len(), self.random.bool());
        let limit = match self.random.u32(1..4) {
            count if is_fixed => Code::new(format!("{count}u"), move |_| vec![count]),
            _ => lanewise(
                "($0 & 3)",
                Scalar::Uint,
                vec![self.expression(Scalar::Uint, Shape::SCALAR, 1)],
                1,
                |a, _, _| a & 3,
            ),
        };
        let counter = self.declare(Type::Numbers(Scalar::Uint, Shape::SCALAR), false);
        let form = self.random.u32(..4);
        // FXC can lose an exit from a `do` loop.
        let can_leave = !(self.is_for_fxc && form == 1);
        let forbids_return = context.forbids_return || !can_leave;
        let body =
            self.block(&Context { can_break: can_leave, can_continue: true, forbids_return, ..context.clone() }, false);
        self.variables.truncate(outer);
        let attribute = self.one_of(&["", "[loop] ", if is_fixed { "[unroll] " } else { "" }]);
        let name = &counter.name;
        let end = &limit.text;
        let rest = &body.text;
        // The counter of a `while` has moved on by the time that the body sees it.
        let (text, lead) = match form {
            0 => (format!("uint {name} = 0;\n{attribute}while ({name}++ < {end})\n{rest}"), 1),
            1 => (format!("uint {name} = 0;\n{attribute}do\n{rest}while (++{name} < {end});\n"), 0),
            _ => (format!("{attribute}for (uint {name} = 0; {name} < {end}; {name}++)\n{rest}"), 0),
        };
        Code::new(text, move |memory| {
            for round in 0.. {
                if (form, round) != (1, 0) && round >= (limit.run)(memory)[0] {
                    break;
                }
                counter.whole().write(memory, &[round + lead]);
                match (body.run)(memory) {
                    Flow::Next | Flow::Continue => {}
                    Flow::Break => break,
                    exit => return exit,
                }
            }
            Flow::Next
        })
    }

    fn switch(&mut self, context: &Context) -> Statement {
        let selector = self.expression(Scalar::Uint, Shape::SCALAR, 1);
        let forced = if context.forbids_attributes { "" } else { "[branch] " };
        let attribute = self.one_of(&["", forced, "[forcecase] "]);
        let forbids_attributes = context.forbids_attributes || (self.is_for_fxc && attribute == "[branch] ");
        // FXC has no `continue` in a switch.
        let inside = Context { can_break: true, can_continue: false, forbids_attributes, ..context.clone() };
        let labels = [("case 0:", 0..1), ("case 2: case 3:", 2..4), ("default:", 0..5)];
        let cases: Vec<_> = labels
            .into_iter()
            .take(self.random.usize(2..=3))
            .map(|label| (label, self.block(&inside, false)))
            .collect();
        let text: String = cases.iter().map(|((label, _), block)| format!("{label}\n{}break;\n", block.text)).collect();
        Code::new(format!("{attribute}switch ({} % 5u)\n{{\n{text}}}\n", selector.text), move |memory| {
            let selected = (selector.run)(memory)[0] % 5;
            let case = cases.iter().find(|((_, values), _)| values.contains(&selected));
            case.map(|(_, block)| (block.run)(memory)).filter(|flow| *flow != Flow::Break).unwrap_or(Flow::Next)
        })
    }
}
