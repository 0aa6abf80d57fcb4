//! The methods of textures, buffers and streams.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_ir::{self as ir, Flags, Op, Sampling, Value};

use super::place::{Place, Root, element_place};
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::Packing;
use crate::methods::{Method, Role};
use crate::objects::{Object, ObjectKind};
use crate::program::{Argument, Direction, Expr};
use crate::types::{Majority, Numeric, Scalar, Type};

/// A call's inputs, by their roles.
#[derive(Default)]
struct Inputs {
    sampler: Value,
    sampling: Sampling,
    has_level: bool,
    /// Four, for a gather that takes one for each texel.
    offsets: Vec<Value>,
    /// A location, a byte offset or a mip level.
    address: Value,
    sample: Value,
    operands: [Value; 2],
    wants_status: bool,
}

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn method(&mut self, call: &'a Expr<'a>, method: Method, arguments: &'a [Argument<'a>]) -> Result<()> {
        let start = self.stack.len();
        let first_target = self.targets.len();
        if let Method::Emit | Method::RestartStrip = method {
            return self.stream_method(arguments);
        }
        let (handle, object) = self.handle(arguments[0].value)?;
        let inputs = self.inputs(&arguments[1..])?;
        self.locate(call.at);
        self.b.flags.set(Flags::FEEDBACK, inputs.wants_status);
        let first_read = self.b.code().next_index();
        self.push_method_results(call.ty, method, handle, object, &inputs, arguments)?;
        self.b.flags.remove(Flags::FEEDBACK);
        if inputs.wants_status {
            self.push_status(first_read)?;
        }
        self.finish_call(call, arguments, start, first_target)
    }

    /// Leaves an element on the stack, and the places of outputs on `targets`.
    fn inputs(&mut self, arguments: &'a [Argument<'a>]) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        for argument in arguments {
            let role = argument.parameter.role;
            let value = match role {
                _ if argument.parameter.direction == Direction::Out => {
                    self.pass_target(argument).map(|()| Value::NONE)?
                }
                Role::Sampler | Role::ComparisonSampler => self.handle(argument.value)?.0,
                Role::Element => self.expression(argument.value).map(|()| Value::NONE)?,
                _ => self.value(argument.value)?,
            };
            let sampling = &mut inputs.sampling;
            match role {
                Role::Status => inputs.wants_status = true,
                _ if !value.is_some() => {}
                Role::Sampler | Role::ComparisonSampler => inputs.sampler = value,
                Role::Coordinate | Role::Direction => sampling.coordinates = value,
                Role::Offset => inputs.offsets.push(value),
                Role::Clamp => sampling.min_level = value,
                Role::Bias => sampling.level = value,
                Role::Level => (sampling.level, inputs.has_level) = (value, true),
                Role::Reference => sampling.reference = value,
                Role::Gradient if sampling.gradient_x.is_some() => sampling.gradient_y = value,
                Role::Gradient => sampling.gradient_x = value,
                Role::SampleIndex => inputs.sample = value,
                Role::Location | Role::ByteOffset | Role::Mip => inputs.address = value,
                _ => inputs.operands[usize::from(inputs.operands[0].is_some())] = value,
            }
        }
        Ok(inputs)
    }

    #[inline(never)]
    fn push_method_results(
        &mut self,
        result: Type<'a>,
        method: Method,
        handle: Value,
        object: &'a Object<'a>,
        inputs: &Inputs,
        arguments: &[Argument<'a>],
    ) -> Result<()> {
        let dimension = object.kind.dimension();
        let none = Value::NONE;
        if let Method::Length | Method::GetDimensions = method {
            self.require_model(4, 0, "asking for a size")?;
        }
        let value = match method {
            Method::Sample | Method::SampleLevelZero => {
                let texel = self.sample(method, handle, inputs)?;
                return self.push_texel(texel, result);
            }
            Method::Gather { channel } => {
                let texels = self.gather(handle, channel, inputs)?;
                self.b.reinterpret(texels, result.as_numeric().scalar.lowered())
            }
            Method::LevelOfDetail { is_clamped } => {
                let levels = self.b.level_of_detail(handle, inputs.sampler, inputs.sampling.coordinates);
                self.b.extract(levels, (!is_clamped).into())
            }
            Method::Load if dimension == Dimension::StructuredBuffer => {
                return self.read_by_rows(&element_place(handle, dimension, inputs.address, none, result));
            }
            Method::Load => {
                let texel = self.load_at_location(handle, object.kind, inputs)?;
                return self.push_texel(texel, result);
            }
            Method::LoadWords(count) => self.b.load_words(handle, inputs.address, count),
            Method::StoreWords => {
                self.b.store_words(handle, inputs.address, inputs.operands[0]);
                return Ok(());
            }
            Method::Atomic(op) => {
                self.atomic(op, arguments[2].parameter.ty.as_numeric().scalar, handle, inputs.address, inputs.operands)?
            }
            Method::Length => self.extents(handle, object.kind, none),
            Method::GetDimensions => return self.push_dimensions(handle, object, inputs.address, arguments),
            Method::SamplePosition => {
                self.require_model(4, 1, "`GetSamplePosition`")?;
                let count = self.b.count(Op::SampleCount, handle);
                self.b.sample_position(count, inputs.sample)
            }
            Method::IncrementCounter => self.counter(Op::IncrementCounter, handle)?,
            Method::DecrementCounter => self.counter(Op::DecrementCounter, handle)?,
            Method::Consume => {
                let index = self.counter(Op::DecrementCounter, handle)?;
                return self.read(&element_place(handle, dimension, index, none, result));
            }
            Method::Append | Method::Emit | Method::RestartStrip => {
                let index = self.counter(Op::IncrementCounter, handle)?;
                let start = self.stack.len() - object.element.components() as usize;
                return self.write(&element_place(handle, dimension, index, none, object.element), start);
            }
        };
        self.push(value);
        Ok(())
    }

    /// Unlike `[]`, FXC's `Load` takes every matrix in a structure to be stored by rows. Games fill their
    /// buffers to suit.
    fn read_by_rows(&mut self, element: &Place<'a>) -> Result<()> {
        self.for_each_leaf(element, &mut |this, leaf| {
            this.read(&Place { ty: Numeric { majority: Majority::Row, ..leaf.ty.as_numeric() }.into(), ..*leaf })
        })
    }

    fn counter(&mut self, op: Op, handle: Value) -> Result<Value> {
        self.require_model(5, 0, "a buffer's counter")?;
        let id = self.b[handle].resource();
        if *self.resources.counters.entry(id).or_insert(op) != op {
            return Err(messages::counter_both_ways(self.at()));
        }
        Ok(self.b.count(op, handle))
    }

    /// Pushes the element of type `ty` that a texel holds.
    fn push_texel(&mut self, texel: Value, ty: Type<'a>) -> Result<()> {
        self.read(&Place::new(Root::Fetched(texel), ty))
    }

    pub(super) fn load_texel(&mut self, handle: Value, address: Value, layer: Value, offset: Value) -> Result<Value> {
        let resource = &self.b.interface.resources[self.b[handle].resource()];
        if resource.class == RegisterClass::Uav && resource.channels > 1 {
            self.b.interface_mut().state.loads_any_uav_format = true;
        }
        Ok(self.b.load_texel(handle, address, layer, offset))
    }

    /// The last lane of the location is the mip, if there are mips.
    fn load_at_location(&mut self, handle: Value, kind: ObjectKind, inputs: &Inputs) -> Result<Value> {
        let lanes = kind.dimension().coordinates();
        let offset = self.immediate_offset(inputs)?;
        let layer = if kind.has_mips() { self.b.extract(inputs.address, lanes) } else { inputs.sample };
        let address = self.b.resize(inputs.address, lanes);
        self.load_texel(handle, address, layer, offset)
    }

    /// The offset of a call, which must fit the instruction itself.
    fn immediate_offset(&self, inputs: &Inputs) -> Result<Value> {
        let Some(&offset) = inputs.offsets.first() else { return Ok(Value::NONE) };
        match self.b.constant_bits(offset) {
            Some([0, 0, 0, 0]) => Ok(Value::NONE),
            Some(lanes) if is_immediate_offset(lanes) => Ok(offset),
            _ => Err(messages::offset_not_immediate(self.at())),
        }
    }

    fn sample(&mut self, method: Method, handle: Value, inputs: &Inputs) -> Result<Value> {
        let mut sampling = Sampling { offset: self.immediate_offset(inputs)?, ..inputs.sampling };
        if self.b.splat_bits(sampling.min_level) == Some(0) {
            sampling.min_level = Value::NONE;
        }
        let op = match method {
            Method::SampleLevelZero => {
                sampling.level = self.b.f32(0.0);
                Op::SampleLevel
            }
            _ if inputs.has_level => Op::SampleLevel,
            _ if sampling.gradient_x.is_some() => Op::SampleGradient,
            _ => Op::Sample,
        };
        Ok(self.b.sample(op, handle, inputs.sampler, sampling))
    }

    fn gather(&mut self, handle: Value, channel: u8, inputs: &Inputs) -> Result<Value> {
        let immediate = self.immediate_offset(inputs);
        let gather = |b: &mut ir::Builder, offset| {
            b.gather_texels(handle, inputs.sampler, channel, Sampling { offset, ..inputs.sampling })
        };
        Ok(match inputs.offsets[..] {
            [] => gather(self.b, Value::NONE),
            [offset] => gather(self.b, immediate.unwrap_or(offset)),
            _ => self.b.per_lane(4, |b, lane| {
                let texels = gather(b, inputs.offsets[usize::from(lane)]);
                b.extract(texels, lane)
            }),
        })
    }

    /// Pushes whether all reads from `first` on found their memory mapped.
    fn push_status(&mut self, first: Value) -> Result<()> {
        self.require_model(5, 0, "a status argument")?;
        let mut reads: Vec<Value> = self.b.code().indices().skip(first.0 as usize).collect();
        // A read that was made before is not made again.
        reads.extend(self.stack.last().map(|&lane| self.b.origin(lane).value()));
        reads.retain(|&read| self.b[read].flags.contains(Flags::FEEDBACK));
        let always = self.b.bool(true);
        let resident = reads.into_iter().fold(always, |all, read| {
            let resident = self.b.resident(read);
            if all == resident { all } else { self.b.op(Op::And, [all, resident]) }
        });
        let status = self.b.reinterpret(resident, ir::Scalar::I32);
        self.push(status);
        Ok(())
    }

    fn extents(&mut self, handle: Value, kind: ObjectKind, mip: Value) -> Value {
        let mip = if kind.has_mips() && !mip.is_some() { self.b.u32(0) } else { mip };
        self.b.size(handle, mip)
    }

    fn push_dimensions(
        &mut self,
        handle: Value,
        object: &Object,
        mip: Value,
        arguments: &[Argument<'a>],
    ) -> Result<()> {
        let dimension = object.kind.dimension();
        let extents = self.extents(handle, object.kind, mip);
        let count = dimension.extents();
        // What follows the extents: a stride, or a count of samples or levels.
        let last = match dimension {
            Dimension::StructuredBuffer => self.b.u32(Packing::Tight.size(object.element)),
            _ if dimension.is_multisampled() && object.samples != 0 => self.b.u32(object.samples),
            _ if dimension.is_multisampled() => self.b.count(Op::SampleCount, handle),
            _ if mip.is_some() => self.b.count(Op::LevelCount, handle),
            _ => Value::NONE,
        };
        let floats = self.cast(extents, Scalar::Uint, Scalar::Float);
        for (output, lane) in arguments.iter().filter(|it| it.parameter.direction == Direction::Out).zip(0..) {
            let scalar = output.parameter.ty.as_numeric().scalar;
            let source = if lane == count {
                self.cast(last, Scalar::Uint, scalar)
            } else if scalar.is_float() {
                floats
            } else {
                extents
            };
            self.stack.push(source.lane(lane % count));
        }
        Ok(())
    }
}

/// Whether a texel offset fits the instruction itself.
pub(super) fn is_immediate_offset(lanes: [u64; 4]) -> bool {
    lanes.iter().all(|&lane| (-8..8).contains(&(lane as i32)))
}
