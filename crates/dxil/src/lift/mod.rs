//! Lifts a module to the IR.
//!
//! DXIL is scalar and in SSA form already, so most instructions become one of the IR's. The lifter refuses what has
//! no meaning, so that whatever it accepts gives valid output; it leaves the stricter rules to Microsoft's validator.

mod arithmetic;
mod buffers;
mod calls;
mod entry;
mod flow;
mod handles;
mod intrinsics;
mod memory;
mod resources;
mod signatures;
mod textures;
mod values;
mod varyings;
mod waves;

use dxshade_base::{Error, IndexVec, Result, ResultExt};
use dxshade_container::Container;
use dxshade_ir::{Builder, Flags, Function, Interface, Reg, Scalar, option_structs};

pub(crate) use self::entry::Entry;
pub(crate) use self::resources::{CLASSES, declared};
use self::values::Def;
use crate::bitcode::{Detail, Instruction, Module, Operation, Type, TypeId, ValueId};
use crate::errors;
use crate::fields::entry_point;
use crate::opcode::Opcode;
use crate::program::Program;

option_structs! {
    /// Choices that only DXIL has.
    pub struct Dxil {
        /// Reads a `min16float` in a constant buffer as a whole float, as Shader Model 5 does. Otherwise it is a half
        /// in the low bits of its word, as Direct3D 12's drivers read it.
        pub whole_min_float_constants: bool,
    }
}

/// The buffers that lifting needs, to be reused.
#[derive(Default)]
pub struct Lifter {
    module: Module,
    signatures: signatures::Signatures,
    resources: resources::Resources,
    holders: IndexVec<TypeId, Option<Scalar>>,
    defs: IndexVec<ValueId, Def>,
    flow: flow::Flow,
}

impl Lifter {
    /// Builds the container's shader in a builder that has been reset.
    pub fn lift(&mut self, builder: &mut Builder, container: &Container<'_>, options: &Dxil) -> Result<()> {
        let program = Program::of(container)?;
        builder.set_profile(program.stage()?, program.model);
        self.module.read(&program, Detail::Translation)?;
        let entry = self.declare(builder).at_offset(program.origin)?;
        self.defs.reset(self.module.values.len(), Def::MISSING);
        self.holders.clear();
        self.holders.extend(self.module.types.iter().map(|ty| values::holder(ty, entry.has_16_bits)));
        let mut lift = Lift {
            b: builder,
            options,
            module: &self.module,
            signatures: &self.signatures,
            resources: &mut self.resources,
            holders: &self.holders,
            defs: &mut self.defs,
            flow: &mut self.flow,
            has_16_bits: entry.has_16_bits,
            waves_have_helpers: entry.waves_have_helpers,
            function: Function::Main,
            block: 0,
            inlined: None,
            outputs: Reg(0),
            expression_depth: 0,
            has_shared_atomics: None,
        };
        for (function, body) in [(Function::Main, entry.main), (Function::Patch, entry.patch)] {
            body.map_or(Ok(()), |body| lift.function(function, body)).at_offset(program.origin)?;
        }
        Ok(())
    }

    /// The interface of the container's shader, with what its code does with each resource.
    pub fn scan(&mut self, container: &Container<'_>) -> Result<Interface> {
        let mut builder = Builder::default();
        builder.reset(None);
        self.lift(&mut builder, container, &Dxil::default())?;
        builder.compact();
        builder.module.note_usage();
        builder.module.note_reads();
        Ok(builder.module.interface)
    }

    /// Whether the shader that was last read has a type for floats of 16 bits, or of minimum precision.
    pub fn has_halves(&self) -> bool {
        self.module.types.iter().any(|ty| matches!(ty, Type::Float(16)))
    }

    fn declare(&mut self, builder: &mut Builder) -> Result<Entry> {
        let is_portable = builder.is_portable();
        let interface = builder.interface_mut();
        let record = self.module.named("dx.entryPoints").item(0);
        let entry = Entry::read(&self.module, record, interface)?;
        // Not every driver can pass 16 bits between stages, and passing 32 gives the same values.
        self.signatures.read(record.item(entry_point::SIGNATURES), interface, entry.has_16_bits && !is_portable)?;
        self.resources.read(record.item(entry_point::RESOURCES), interface).map(|()| entry)
    }
}

struct Lift<'a> {
    b: &'a mut Builder,
    options: &'a Dxil,
    module: &'a Module,
    signatures: &'a signatures::Signatures,
    resources: &'a mut resources::Resources,
    /// The [`holder`](values::holder) of each type.
    holders: &'a IndexVec<TypeId, Option<Scalar>>,
    defs: &'a mut IndexVec<ValueId, Def>,
    flow: &'a mut flow::Flow,
    /// Otherwise `half` and `i16` mean minimum precision.
    has_16_bits: bool,
    waves_have_helpers: bool,
    function: Function,
    /// The block whose operands are being read.
    block: u32,
    inlined: Option<calls::Inlined>,
    /// The builder's register for element 0. Each element has one, though only outputs use theirs.
    outputs: Reg,
    expression_depth: usize,
    /// Found when it is first needed.
    has_shared_atomics: Option<bool>,
}

/// A call of a `dx.op` function.
#[derive(Clone, Copy)]
struct Call<'a> {
    opcode: Opcode,
    /// Numbered as in the specification: the opcode is argument 0.
    arguments: &'a [u32],
    /// The type of the result.
    ty: TypeId,
    /// One bit for each member of the result that is used.
    extracted: u8,
}

impl Call<'_> {
    #[inline]
    fn argument(&self, index: usize) -> Result<ValueId> {
        self.arguments.get(index).map(|&value| ValueId(value)).ok_or_else(|| errors::wrong_operand(&"given at all"))
    }
}

impl Lift<'_> {
    /// Any instruction that is no phi and does not end its block.
    #[inline]
    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        self.b.place = instruction.offset;
        let def = self.compute(instruction)?;
        if instruction.has_result() { self.define(instruction.result, def) } else { Ok(()) }
    }

    #[inline]
    fn compute(&mut self, instruction: &Instruction) -> Result<Def> {
        let operands = self.module.words(instruction.operands);
        let ty = instruction.ty;
        let operand = |index: usize| ValueId(operands[index]);
        self.b.flags = if instruction.is_precise { Flags::PRECISE } else { Flags::empty() };
        if !self.has_16_bits && matches!(self.module.types[ty], Type::Float(16)) {
            self.b.flags |= Flags::RELAXED;
        }
        match instruction.operation {
            Operation::Call => self.call(instruction),
            Operation::Extract => self.extract(operand(0), operands[1], ty),
            Operation::Binary(binary) => self.binary(binary, [operand(0), operand(1)], instruction).map(Def::number),
            Operation::Compare(predicate) => self.compare(predicate, [operand(0), operand(1)]).map(Def::number),
            Operation::Cast(cast) => self.cast(cast, operand(0), ty),
            Operation::Select => self.select(operand(0), [operand(1), operand(2)]),
            Operation::Address => self.address(operand(0), &operands[1..]),
            Operation::Allocate => self.allocate(ty),
            Operation::Load => self.load(operand(0), ty),
            Operation::Store => self.store(operand(1), operand(0)).map(|()| Def::MISSING),
            Operation::Modify(modify) => self.modify(modify, operand(0), operand(1)).map(Def::number),
            Operation::CompareExchange => self.compare_exchange(operand(0), [operand(1), operand(2)]),
            Operation::Insert => Err(errors::unsupported("structures that are built from their members")),
            Operation::ExtractLane | Operation::InsertLane | Operation::Shuffle => Err(errors::unsupported("vectors")),
            _ => Err(errors::malformed("an instruction stands where DXIL does not allow it")),
        }
    }

    #[inline]
    fn call(&mut self, instruction: &Instruction) -> Result<Def> {
        let module = self.module;
        let operands = module.words(instruction.operands);
        let Some(number) = Opcode::number_of(module, instruction) else { return self.call_function(instruction) };
        let opcode = Opcode::from_number(number).ok_or_else(|| Opcode::refuse(number))?;
        if !opcode.runs_in(self.b.interface.stage) {
            return Err(errors::wrong_stage(self.b.interface.stage.name()));
        }
        let extracted = if instruction.has_result() { module[instruction.result].extracted } else { 0 };
        self.operation(&Call { opcode, arguments: &operands[1..], ty: instruction.ty, extracted })
    }

    #[inline]
    fn operation(&mut self, call: &Call<'_>) -> Result<Def> {
        use Opcode::*;
        let nothing = |()| Def::MISSING;
        match call.opcode {
            LoadInput
            | LoadOutputControlPoint
            | LoadPatchConstant
            | EvalSnapped
            | EvalSampleIndex
            | EvalCentroid
            | AttributeAtVertex => self.load_varying(call).map(Def::number),
            StoreOutput | StorePatchConstant => self.store_varying(call).map(nothing),
            EmitStream | CutStream | EmitThenCutStream => self.emit(call).map(nothing),
            SampleIndex
            | Coverage
            | InnerCoverage
            | ThreadId
            | GroupId
            | ThreadIdInGroup
            | FlattenedThreadIdInGroup
            | GsInstanceId
            | DomainLocation
            | OutputControlPointId
            | PrimitiveId
            | ViewId
            | RenderTargetGetSampleCount
            | StartVertexLocation
            | StartInstanceLocation => self.system_value(call).map(Def::number),
            CreateHandle | CreateHandleFromBinding | CreateHandleFromHeap => self.create_handle(call),
            AnnotateHandle => self.annotate_handle(call),
            CBufferLoad | CBufferLoadLegacy => self.load_constants(call),
            BufferLoad | RawBufferLoad => self.load_buffer(call),
            BufferStore | RawBufferStore => self.store_buffer(call).map(nothing),
            AtomicBinOp | AtomicCompareExchange => self.atomic(call).map(Def::number),
            BufferUpdateCounter => self.update_counter(call).map(Def::number),
            Sample | SampleBias | SampleLevel | SampleGrad | SampleCmp | SampleCmpLevelZero | SampleCmpLevel
            | SampleCmpGrad | SampleCmpBias | TextureGather | TextureGatherCmp => self.sample(call),
            CalculateLod => self.level_of_detail(call).map(Def::number),
            TextureLoad => self.load_texel(call),
            TextureStore => self.store_texel(call).map(nothing),
            GetDimensions => self.dimensions(call),
            Texture2dMsGetSamplePosition | RenderTargetGetSamplePosition => self.sample_position(call),
            DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY => self.derivative(call).map(Def::number),
            IsHelperLane => Ok(Def::number(self.is_helper())),
            Discard => self.boolean(call, 1).map(|condition| self.b.discard(condition)).map(nothing),
            Barrier => self.barrier(call).map(nothing),
            opcode if opcode.is_wave() => self.wave(call),
            _ => self.intrinsic(call),
        }
    }
}

/// Names the instruction that failed, and gives its place.
#[cold]
fn locate(module: &Module, instruction: &Instruction, error: Error) -> Error {
    let name = Opcode::of(module, instruction).map_or(instruction.operation.name(), Opcode::name);
    // An error inside a function keeps its own place, and is not named after the calls that led there.
    if error.place().is_some() {
        error
    } else {
        error.within(format_args!("`{name}`")).at_offset(instruction.offset as usize)
    }
}
