//! Reads a piece of pipeline state from wherever the caller keeps it. State that is known becomes a constant, so code
//! that handles every case folds to the one that applies.

use dxshade_base::d3d::RegisterClass;

use super::Builder;
use crate::options::{Comparison, FogDistance, FogMode, Parameter, Register, TextureShape};
use crate::{Inst, LateValue, Op, Resource, ResourceId, Role, Scalar, Type, Value};

/// What a [`Parameter`] can hold.
pub trait ParameterType: Copy {
    const TYPE: Type;

    /// The bits of one lane.
    fn word(self, lane: u8) -> u32;
}

/// Makes types that `as u32` converts into parameter types.
macro_rules! stored_as_u32 {
    ($($type:ty),*) => {$(
        impl ParameterType for $type {
            const TYPE: Type = Type::I32;

            fn word(self, _: u8) -> u32 {
                self as u32
            }
        }
    )*};
}

stored_as_u32!(u32, bool, Comparison, FogDistance, FogMode, TextureShape);

impl ParameterType for f32 {
    const TYPE: Type = Type::F32;

    fn word(self, _: u8) -> u32 {
        self.to_bits()
    }
}

impl<const LANES: usize> ParameterType for [f32; LANES] {
    const TYPE: Type = Scalar::F32.times(LANES as u8);

    fn word(self, lane: u8) -> u32 {
        self[usize::from(lane)].to_bits()
    }
}

impl Builder {
    pub fn parameter<T: ParameterType>(&mut self, parameter: &Parameter<T>) -> Value {
        self.per_lane(T::TYPE.lanes, |builder, lane| {
            let word = match *parameter {
                Parameter::Value(value) => Parameter::Value(value.word(lane)),
                Parameter::Specialization { id, default } => {
                    Parameter::Specialization { id: id.wrapping_add(lane.into()), default: default.word(lane) }
                }
                Parameter::Uniform { set, binding, offset } => {
                    Parameter::Uniform { set, binding, offset: offset.wrapping_add(4 * u32::from(lane)) }
                }
                Parameter::PushConstant { offset } => {
                    Parameter::PushConstant { offset: offset.wrapping_add(4 * u32::from(lane)) }
                }
            };
            builder.parameter_word(word, T::TYPE.scalar)
        })
    }

    /// A switch, as a `bool`.
    pub fn flag(&mut self, parameter: &Parameter<bool>) -> Value {
        let word = self.parameter(parameter);
        self.reinterpret(word, Scalar::Bool)
    }

    fn parameter_word(&mut self, word: Parameter<u32>, scalar: Scalar) -> Value {
        let value = match word {
            Parameter::Uniform { offset, .. } | Parameter::PushConstant { offset } if offset & !0xfffc != 0 => {
                self.misplaced_parameter = Some(offset);
                self.scalar(scalar, 0)
            }
            Parameter::Value(bits) => self.scalar(scalar, bits.into()),
            Parameter::Specialization { id, default } => {
                self.late_value(LateValue::Specialization { id, default, scalar })
            }
            Parameter::PushConstant { offset } => self.late_value(LateValue::PushConstant { offset }),
            Parameter::Uniform { set, binding, offset } => {
                let buffer = self.added_buffer(Role::Parameters, Register { space: set, register: binding });
                let handle = self.handle(buffer, Value::NONE, false);
                let row = self.u32(offset / 16);
                let row = self.load_constant(handle, row);
                self.extract(row, (offset / 4 % 4) as u8)
            }
        };
        self.reinterpret(value, scalar)
    }

    fn late_value(&mut self, wanted: LateValue) -> Value {
        let parameters = &mut self.module.interface.parameters;
        let known = parameters.enumerate().find(|&(_, &known)| match (known, wanted) {
            (LateValue::Specialization { id, .. }, LateValue::Specialization { id: wanted, .. }) => id == wanted,
            _ => known == wanted,
        });
        let id = known.map(|(id, _)| id).unwrap_or_else(|| parameters.add(wanted));
        let ty = match parameters[id] {
            LateValue::Specialization { scalar, .. } => scalar.times(1),
            LateValue::PushConstant { .. } => Type::I32,
        };
        self.append(Inst::new(Op::Parameter, ty, []).with_id(id.0))
    }

    /// A constant buffer that translation adds, made on first use. It grows to the rows that are read.
    pub(crate) fn added_buffer(&mut self, role: Role, register: Register) -> ResourceId {
        let resources = &mut self.module.interface.resources;
        let known =
            resources.enumerate().rev().find(|(_, known)| known.role == role && known.first_register() == register);
        let known = known.map(|(id, _)| id);
        known.unwrap_or_else(|| resources.add(Resource { role, ..Resource::new(RegisterClass::Cbv, register) }))
    }
}
