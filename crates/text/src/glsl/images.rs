//! Samplers and images: declaring, loading, storing, sampling and querying them.
//!
//! OpenGL ES has no textures of one dimension, so there they are flat ones that are one texel high.

use dxshade_base::d3d::{Dimension, ReturnType};
use dxshade_ir::options::{BindingKind, DescriptorType};
use dxshade_ir::{Flags, Inst, Op, Sampling, Scalar, Type, Usage, Value};

use super::Writer;
use super::features::*;
use crate::expression::Sign::{Signed, Unsigned};
use crate::expression::{Expr, Int, Level, Operand, Piece};
use crate::literal::Literal;
use crate::resources::{Declaration, Texels, Variant, View};

/// What a whole program is sure to have in OpenGL 4.5. Drivers give a stage far fewer.
const TEXTURE_UNITS: u32 = 80;

/// Core GLSL cannot name the level at which a cube array is compared. Such arrays seldom have more than one.
pub(super) const FIRST_LEVEL: &str = "\
#ifdef GL_EXT_texture_shadow_lod
#extension GL_EXT_texture_shadow_lod : enable
#define _first_level(cubes, direction, reference) textureLod(cubes, direction, reference, 0.0)
#else
#define _first_level texture
#endif
";

fn is_read(declaration: &Declaration<'_>) -> bool {
    declaration.binding.kind == BindingKind::UavCounter || declaration.resource.usage.contains(Usage::READ)
}

impl Writer<'_, '_> {
    fn is_flattened(&self, dimension: Dimension) -> bool {
        self.dialect.is_es && matches!(dimension, Dimension::Texture1d | Dimension::Texture1dArray)
    }

    fn image_shape(&mut self, dimension: Dimension) -> &'static str {
        let (shape, feature) = match dimension {
            Dimension::Texture1d if !self.dialect.is_es => ("1D", None),
            Dimension::Texture1dArray if !self.dialect.is_es => ("1DArray", None),
            Dimension::Texture1d | Dimension::Texture2d => ("2D", None),
            Dimension::Texture1dArray | Dimension::Texture2dArray => ("2DArray", None),
            Dimension::Texture2dMs => ("2DMS", Some(&MULTISAMPLED)),
            Dimension::Texture2dMsArray => ("2DMSArray", Some(&MULTISAMPLED_ARRAYS)),
            Dimension::Texture3d => ("3D", None),
            Dimension::TextureCube => ("Cube", None),
            Dimension::TextureCubeArray => ("CubeArray", Some(&CUBE_ARRAYS)),
            _ => ("Buffer", Some(&TEXEL_BUFFERS)),
        };
        self.need_any(feature);
        shape
    }

    pub(super) fn declare_image(&mut self, declaration: &Declaration<'_>, variant: Variant) -> Expr {
        let &Declaration { binding, number, texels: Texels { dimension, scalar, sign }, .. } = declaration;
        let is_storage =
            matches!(binding.descriptor, DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer);
        let kind = match (scalar, sign) {
            (Scalar::F32, _) => "",
            (Scalar::I64, Signed) => "i64",
            (Scalar::I64, Unsigned) => "u64",
            (_, Signed) => "i",
            (_, Unsigned) => "u",
        };
        if !is_storage {
            self.dialect.texture_units = self.dialect.texture_units.saturating_add(declaration.length.unwrap_or(1));
            if self.dialect.texture_units > TEXTURE_UNITS {
                self.beyond_us("more than 80 textures for one stage");
            }
        }
        let shadow = (variant == Variant::Shadow).then_some("Shadow");
        if shadow.is_some() && (scalar != Scalar::F32 || dimension == Dimension::Texture3d) {
            self.refuse_feature("comparison with a volume or with integers");
        }
        let ty = (kind, if is_storage { "image" } else { "sampler" }, self.image_shape(dimension), shadow);
        let format = if is_storage { self.storage_format(declaration) } else { None };
        let is_write_only = !is_read(declaration);
        let access = is_storage.then(|| (self.memory_qualifier(declaration), is_write_only.then_some("writeonly ")));
        let layout = self.has(&BINDINGS).then_some(("layout(binding = ", number, format.map(|it| (", ", it)), ") "));
        let precision = self.dialect.is_es.then_some("highp ");
        let length = declaration.length.map(|it| ("[", it, "]"));
        let name = declaration.variable;
        self.declare(|it| &mut it.globals, (layout, access, "uniform ", precision, ty, " ", name, length, ";\n"));
        name
    }

    /// The format with which a storage image is declared, if it needs one.
    fn storage_format(&mut self, declaration: &Declaration<'_>) -> Option<&'static str> {
        let &Declaration { resource, binding, texels, .. } = declaration;
        self.need(if texels.dimension.is_multisampled() { &MULTISAMPLED_IMAGES } else { &IMAGES });
        let is_read = is_read(declaration);
        let is_words = binding.kind == BindingKind::UavCounter || resource.is_raw_or_structured();
        let is_r32 = is_words || self.module.interface.is_r32(resource, self.job.device.typed_uav_reads);
        // Only ES wants a format for an image that is never read.
        let [float, signed, unsigned] = match resource.return_type {
            _ if texels.scalar == Scalar::I64 => {
                self.need(&INT64_IMAGES);
                ["", "r64i", "r64ui"]
            }
            _ if is_r32 || self.dialect.is_es && !is_read && resource.channels == 1 => ["r32f", "r32i", "r32ui"],
            _ if is_read => {
                self.need(&FORMATLESS_LOADS);
                return None;
            }
            _ if !self.dialect.is_es => return None,
            ReturnType::Unorm => ["rgba8"; 3],
            ReturnType::Snorm => ["rgba8_snorm"; 3],
            _ => ["rgba32f", "rgba32i", "rgba32ui"],
        };
        Some(match (texels.scalar, texels.sign) {
            (Scalar::F32, _) => float,
            (_, Signed) => signed,
            (_, Unsigned) => unsigned,
        })
    }

    /// As a signed integer where it is one, and with the second axis of a flattened texture.
    fn along_axes(&mut self, view: &View, value: Value, second: &str) -> Expr {
        let ty = self.module.ty(value);
        let expr =
            if ty.scalar.is_int() { self.computed(Int(value)).of(ty).with_sign(Signed) } else { self.expr(value) };
        if self.is_flattened(view.texels.dimension) { self.with_second_axis(expr, second) } else { expr }
    }

    pub(super) fn texel_coordinates(&mut self, view: &View, coordinates: Value) -> Expr {
        self.along_axes(view, coordinates, "0")
    }

    /// Calls `function` or, where the code asks for feedback, its sparse form, which takes a variable for the texel
    /// between the `arguments` and the `last`.
    fn read(
        &mut self,
        value: Value,
        view: &View,
        function: (&str, impl Piece),
        arguments: Expr,
        last: impl Piece,
    ) -> Expr {
        let inst = &self.module[value];
        let Texels { dimension, scalar, sign } = view.texels;
        let (family, suffix) = function;
        if !inst.flags.contains(Flags::FEEDBACK) || dimension.axes() == 1 {
            return self.computed((family, suffix, "(", arguments, last, ")")).with_sign(sign);
        }
        self.need(&SPARSE);
        let texel = self.unset_variable(inst.ty.of(scalar), sign);
        // `texture` becomes `sparseTexture`, and `imageLoad` becomes `sparseImageLoad`.
        let initial = if family.starts_with('i') { "sparseI" } else { "sparseT" };
        let rest = &family[1..];
        // The suffix of a clamp has the extension's mark already.
        let is_marked = inst.op != Op::LoadTexel && self.module.sampling(inst).min_level.is_some();
        let function = (initial, rest, suffix, (!is_marked).then_some("ARB"));
        let code = self.text((function, "(", arguments, ", ", texel, last, ")"));
        let code = self.variable(code.of(Type::I32).with_sign(Signed));
        let is_resident = self.computed(("sparseTexelsResidentARB(", code, ")"));
        self.state.feedback.push((value, is_resident));
        texel
    }

    pub(super) fn load_texel(&mut self, value: Value, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        if view.texels.dimension.is_cube() {
            return self.lacks("loads from a cube");
        }
        let coordinates = self.texel_coordinates(&view, inst.operand(1));
        let level = inst.operand(2);
        let arguments = self.text((view.expr, ", ", coordinates, level.is_some().then_some((", ", Int(level)))));
        let function = if view.is_storage_image() { "imageLoad" } else { "texelFetch" };
        let texel = self.read(value, &view, (function, ""), arguments, "");
        if view.texels.scalar != Scalar::I64 {
            return texel;
        }
        // The code sees a texel of 64 bits as two words.
        self.computed(("uvec4(unpackUint2x32(uint64_t(", texel, ".x)), 0u, 1u)"))
    }

    pub(super) fn store_texel(&mut self, inst: &Inst) -> Expr {
        let view = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        let coordinates = self.texel_coordinates(&view, inst.operand(1));
        let sign = view.texels.sign;
        let start = ("imageStore(", view.expr, ", ", coordinates, ", ");
        if view.texels.scalar != Scalar::I64 {
            return self.line((start, Operand(inst.operand(2), sign, Level::Choice), ");"));
        }
        let words = Operand(inst.operand(2), Unsigned, Level::Postfix);
        self.line((start, if sign == Signed { "i" } else { "u" }, "64vec4(packUint2x32(", words, ".xy)));"))
    }

    pub(super) fn sample(&mut self, value: Value, inst: &Inst) -> Expr {
        let sampling = self.module.sampling(inst);
        let compares = sampling.reference.is_some();
        let is_gather = inst.op == Op::Gather;
        let view = self.view(inst.operand(0), inst.operand(1), if compares { Variant::Shadow } else { Variant::Plain });
        let coordinates = self.sampling_coordinates(&view, &sampling, is_gather);
        let is_first_level = inst.op == Op::SampleLevel && self.module.splat_bits(sampling.level) == Some(0);
        if compares && is_first_level && view.texels.dimension == Dimension::TextureCubeArray {
            self.dialect.compares_cube_arrays = true;
            return self.computed(("_first_level(", view.expr, ", ", coordinates, ")"));
        }
        let has_offset = sampling.offset.is_some() && self.module.splat_bits(sampling.offset) != Some(0);
        let (kind, level) = self.sampling_level(&view, inst, &sampling, has_offset);
        let offset = has_offset.then(|| (", ", self.along_axes(&view, sampling.offset, "0")));
        if is_gather {
            let is_offset_computed = has_offset && !self.module[sampling.offset].is_constant();
            self.need(if is_offset_computed { &GATHER_OFFSETS } else { &GATHER });
        }
        let clamp = sampling.min_level.is_some().then(|| {
            self.need(&LOD_CLAMP);
            (", ", sampling.min_level)
        });
        let bias = (inst.op == Op::Sample && sampling.level.is_some()).then_some((", ", sampling.level));
        let channel = (is_gather && !compares && inst.aux != 0).then_some((", ", u32::from(inst.aux)));
        let arguments = self.text((view.expr, ", ", coordinates, level, offset, clamp));
        let suffix = (kind, has_offset.then_some("Offset"), clamp.map(|_| "ClampARB"));
        self.read(value, &view, ("texture", suffix), arguments, (bias, channel))
    }

    /// With the reference of a comparison, which is the last lane if there is room.
    fn sampling_coordinates(&mut self, view: &View, sampling: &Sampling, is_gather: bool) -> Expr {
        let coordinates = self.along_axes(view, sampling.coordinates, "0.5");
        let reference = sampling.reference;
        match coordinates.ty.lanes {
            _ if !reference.is_some() => coordinates,
            lanes if is_gather || lanes == 4 => self.text((coordinates, ", ", reference)),
            1 => self.text(("vec3(", coordinates, ", 0.0, ", reference, ")")),
            lanes => self.text((Scalar::F32.times(lanes + 1), "(", coordinates, ", ", reference, ")")),
        }
    }

    /// The part of the function's name that says how the level is chosen, and its arguments.
    fn sampling_level(
        &mut self,
        view: &View,
        inst: &Inst,
        sampling: &Sampling,
        has_offset: bool,
    ) -> (&'static str, Expr) {
        let dimension = view.texels.dimension;
        let is_wide = dimension.coordinates() + u8::from(self.is_flattened(dimension)) > 2;
        let is_wide_shadow = sampling.reference.is_some() && is_wide;
        match inst.op {
            Op::Gather => ("Gather", Expr::NONE),
            Op::SampleGradient => {
                let [x, y] = [sampling.gradient_x, sampling.gradient_y].map(|it| self.along_axes(view, it, "0.0"));
                ("Grad", self.text((", ", x, ", ", y)))
            }
            // Core GLSL cannot name the level of these, but no gradient is the first level.
            Op::SampleLevel if is_wide_shadow && self.module.splat_bits(sampling.level) == Some(0) => {
                let zero = Literal::zero(Scalar::F32.times(dimension.axes().max(2)));
                ("Grad", self.text((", ", zero, ", ", zero)))
            }
            Op::SampleLevel => {
                self.need_if(is_wide_shadow, &SHADOW_LEVELS);
                ("Lod", self.text((", ", sampling.level)))
            }
            _ => {
                let is_beyond_core = sampling.level.is_some() || has_offset && self.dialect.is_es;
                self.need_if(is_wide_shadow && dimension.is_array() && is_beyond_core, &SHADOW_LEVELS);
                ("", Expr::NONE)
            }
        }
    }

    pub(super) fn level_of_detail(&mut self, inst: &Inst) -> Expr {
        self.need(&LOD_QUERY);
        let (texture, sampler) = (inst.operand(0), inst.operand(1));
        let compares = |handle| self.module.resource(handle).is_some_and(|it| it.usage.contains(Usage::COMPARISON));
        let variant = if compares(texture) && compares(sampler) { Variant::Shadow } else { Variant::Plain };
        let view = self.view(texture, sampler, variant);
        let coordinates = self.expr(inst.operand(2));
        let coordinates = self.lanes(coordinates, 0, view.texels.dimension.axes());
        self.computed(("textureQueryLod(", view.expr, ", ", coordinates, ")"))
    }

    /// A size, or a count of levels or of samples.
    pub(super) fn query(&mut self, inst: &Inst) -> Expr {
        let counts_halves = inst.aux != 0;
        let view = self.words_view(inst.operand(0), if counts_halves { Scalar::I16 } else { Scalar::I32 }, Unsigned);
        if view.kind == DescriptorType::StorageBuffer {
            return self.computed((view.expr, ".words.length()")).with_sign(Signed);
        }
        let is_multisampled = view.texels.dimension.is_multisampled();
        let (function, feature) = match (inst.op, view.is_storage_image()) {
            (Op::LevelCount, false) if !is_multisampled => ("textureQueryLevels(", Some(&LEVEL_COUNT)),
            (Op::SampleCount, false) if is_multisampled => ("textureSamples(", Some(&SAMPLE_COUNT)),
            (Op::SampleCount, true) if is_multisampled => ("imageSamples(", Some(&SAMPLE_COUNT)),
            (Op::LevelCount | Op::SampleCount, _) => return self.text("1u"),
            (_, true) => ("imageSize(", Some(&IMAGE_SIZE)),
            (_, false) => ("textureSize(", None),
        };
        self.need_any(feature);
        let level = inst.operands().nth(1).filter(|level| level.is_some()).map(|level| (", ", Int(level)));
        let is_flattened = inst.op == Op::Size && self.is_flattened(view.texels.dimension);
        let lanes = is_flattened.then_some(if inst.ty.lanes == 1 { ".x" } else { ".xz" });
        self.computed((function, view.expr, level, ")", lanes)).with_sign(Signed)
    }
}
