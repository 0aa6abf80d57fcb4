//! What an effect holds, whatever its version. The `dxshade` crate exports these types as they are, so they are public
//! API: add to them, but never change them.

use dxshade_base::named_enum;
use dxshade_base::variables::{BaseType, TypeClass};

named_enum! {
    /// The profile of an effect, numbered as the first two bytes of its file.
    #[derive(Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
    #[non_exhaustive]
    pub enum Version {
        #[cfg_attr(feature = "serde", serde(rename = "fx_2_0"))]
        Fx2_0 = 0x0901 => "fx_2_0",
        #[cfg_attr(feature = "serde", serde(rename = "fx_4_0"))]
        Fx4_0 = 0x1001 => "fx_4_0",
        #[cfg_attr(feature = "serde", serde(rename = "fx_4_1"))]
        Fx4_1 = 0x1011 => "fx_4_1",
        #[default]
        #[cfg_attr(feature = "serde", serde(rename = "fx_5_0"))]
        Fx5_0 = 0x2001 => "fx_5_0",
    }
}

impl Version {
    /// The upper half of a file's first word.
    const MARK: u32 = 0xfeff_0000;

    pub(crate) fn first_word(self) -> u32 {
        Self::MARK | self as u32
    }

    pub(crate) fn from_first_word(word: u32) -> Option<Self> {
        Self::from_number(word ^ Self::MARK)
    }
}

/// Gives the parts of an effect the same traits, and a JSON form.
macro_rules! parts {
    ($($part:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        $part
    )*};
}

parts! {
    /// A compiled effect. A name or semantic that the source left out is empty.
    pub struct Effect {
        /// Its profile.
        pub version: Version,
        /// The numeric parameters, by buffer. `fx_2_0` has no buffers.
        pub buffers: Vec<Buffer>,
        /// The parameters that are in no buffer.
        pub parameters: Vec<Parameter>,
        /// The techniques. Those outside any `fxgroup` form a group without a name.
        pub groups: Vec<Group>,
    }

    /// A `cbuffer` or `tbuffer`.
    pub struct Buffer {
        /// `$Globals` for loose uniforms.
        pub name: String,
        /// In bytes.
        pub size: u32,
        /// It is a `tbuffer`.
        pub is_texture: bool,
        /// Clones of the effect have one copy between them.
        pub single: bool,
        /// An effect pool holds it.
        pub shared: bool,
        /// The register that the source chose.
        pub register: Option<u32>,
        /// Notes for the application.
        pub annotations: Vec<Parameter>,
        /// Its contents.
        pub variables: Vec<Parameter>,
    }

    /// A global variable, or an annotation.
    pub struct Parameter {
        /// As in the source.
        pub name: String,
        /// As in the source.
        pub semantic: String,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// What it starts as.
        pub value: Value,
        /// In bytes from the start of its buffer.
        pub offset: u32,
        /// The source chose the offset.
        pub user_packed: bool,
        /// An effect pool holds it.
        pub shared: bool,
        /// Notes for the application.
        pub annotations: Vec<Parameter>,
    }

    /// The type of a parameter, a member or a state's value.
    pub struct Type {
        /// Such as `float4x4`, or a structure's name. `fx_2_0` stores none.
        pub name: String,
        /// Its shape.
        pub class: TypeClass,
        /// What it is made of.
        pub base: BaseType,
        /// 0 for what is no scalar, vector or matrix.
        pub rows: u32,
        /// 0 for what is no scalar, vector or matrix.
        pub columns: u32,
        /// 0 if it is no array.
        pub elements: u32,
        /// Its bytes in a buffer, without padding at the end.
        pub size: u32,
        /// The bytes from one element in a buffer to the next.
        pub stride: u32,
        /// The fields of a structure. A base class is the first, named `$super`.
        pub members: Vec<Member>,
        /// The interfaces that a class implements.
        pub interfaces: Vec<Type>,
    }

    /// A field of a structure.
    pub struct Member {
        /// As in the source.
        pub name: String,
        /// As in the source.
        pub semantic: String,
        /// In bytes from the start of the structure, in a buffer.
        pub offset: u32,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// What a parameter starts as. A list of objects has an entry for each element.
    pub enum Value {
        /// Nothing is stored: a texture, say, or numbers that start at zero.
        #[default]
        None,
        /// The bits of each component, without padding, and a matrix by rows.
        Numbers(Vec<u32>),
        /// Strings.
        Strings(Vec<String>),
        /// Samplers, and blend, depth-stencil and rasterizer states.
        Blocks(Vec<Vec<State>>),
        /// Shaders.
        Shaders(Vec<Shader>),
        /// What interface variables point at.
        Instances(Vec<Instance>),
    }

    /// A shader, and what the effect says about it.
    pub struct Shader {
        /// A whole shader file. Empty for `NULL`. JSON gives only its `size`.
        #[cfg_attr(feature = "serde", serde(rename = "size", serialize_with = "length"))]
        pub code: Vec<u8>,
        /// The declarations given to `ConstructGSWithSO`, by stream.
        pub stream_output: Vec<String>,
        /// The stream that goes on to the rasterizer.
        pub rasterized_stream: u32,
        /// What `BindInterfaces` gave to its interface parameters.
        pub interfaces: Vec<Instance>,
    }

    /// A variable of a class or interface type.
    pub struct Instance {
        /// Its name.
        pub name: String,
        /// Which element, if it is an array.
        pub element: Option<u32>,
    }

    /// An `fxgroup`.
    pub struct Group {
        /// As in the source.
        pub name: String,
        /// Notes for the application.
        pub annotations: Vec<Parameter>,
        /// Its contents.
        pub techniques: Vec<Technique>,
    }

    /// One way to draw something.
    pub struct Technique {
        /// As in the source.
        pub name: String,
        /// Notes for the application.
        pub annotations: Vec<Parameter>,
        /// Its contents.
        pub passes: Vec<Pass>,
    }

    /// The state for one draw.
    pub struct Pass {
        /// As in the source.
        pub name: String,
        /// Notes for the application.
        pub annotations: Vec<Parameter>,
        /// Its contents.
        pub states: Vec<State>,
    }

    /// `name[index] = value`, in a pass or a state block.
    pub struct State {
        /// As Microsoft's documentation spells it.
        pub name: &'static str,
        /// The stage, light, register or render target, for a state that has several.
        pub index: u32,
        /// The type of the value. Only `fx_2_0` stores it.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Option<Type>,
        /// What is assigned.
        pub value: StateValue,
    }

    /// What is assigned to a state.
    pub enum StateValue {
        /// No object.
        #[default]
        Null,
        /// Numbers, which the runtime converts to the state's type.
        Constant(Vec<Number>),
        /// The parameter with this name.
        Variable(String),
        /// Part of a parameter.
        Element {
            /// The parameter's name.
            array: String,
            /// Which element.
            index: Index,
        },
        /// Numbers that are computed from parameters.
        Expression(Expression),
        /// A shader that is no parameter.
        Shader(Shader),
    }

    /// A constant scalar.
    #[derive(Copy)]
    pub struct Number {
        /// `float`, `int`, `uint` or `bool`.
        pub base: BaseType,
        /// Its bits.
        pub bits: u32,
    }

    /// A program that the runtime runs on the CPU whenever its inputs change.
    pub struct Expression {
        /// The names of the parameters that it reads.
        pub inputs: Vec<String>,
        /// FXLC code, as the effect stores it. JSON gives only its `size`.
        #[cfg_attr(feature = "serde", serde(rename = "size", serialize_with = "length"))]
        pub code: Vec<u8>,
    }
}

/// Which element of a parameter a state gets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Index {
    /// This one. In a numeric parameter it counts 32-bit words, padding included.
    Constant(u32),
    /// The value of the parameter with this name.
    Variable(String),
    /// The value of an expression.
    Expression(Expression),
}

#[cfg(feature = "serde")]
fn length<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(bytes.len() as u64)
}

impl Effect {
    /// Every technique, with or without a group.
    pub fn techniques(&self) -> impl Iterator<Item = &Technique> {
        self.groups.iter().flat_map(|group| &group.techniques)
    }

    /// Every shader that is not `NULL`, in the order of the listing, with a name that says where it is: `blur[1]` for
    /// an element of a parameter, `technique.pass.PixelShader` for a state. What has no name goes by its position,
    /// and each name is cut to 256 bytes.
    pub fn shaders(&self) -> Vec<(String, &Shader)> {
        let mut found = Vec::new();
        for Parameter { name, ty, value, .. } in &self.parameters {
            let Value::Shaders(shaders) = value else { continue };
            let name = shortened(name);
            let element = |index| if ty.elements == 0 { name.to_owned() } else { format!("{name}[{index}]") };
            found.extend(shaders.iter().enumerate().map(|(index, shader)| (element(index), shader)));
        }
        for group in &self.groups {
            let prefix = if group.name.is_empty() { String::new() } else { format!("{}.", shortened(&group.name)) };
            for (position, technique) in group.techniques.iter().enumerate() {
                technique.add_shaders(&format!("{prefix}{}", label(&technique.name, position)), &mut found);
            }
        }
        found.retain(|(_, shader)| !shader.code.is_empty());
        found
    }
}

impl Technique {
    /// Those that its passes hold themselves. `path` is the technique's own name in [`Effect::shaders`].
    fn add_shaders<'a>(&'a self, path: &str, found: &mut Vec<(String, &'a Shader)>) {
        for (position, pass) in self.passes.iter().enumerate() {
            for state in &pass.states {
                if let StateValue::Shader(shader) = &state.value {
                    found.push((format!("{path}.{}.{}", label(&pass.name, position), state.name), shader));
                }
            }
        }
    }
}

fn label(name: &str, position: usize) -> String {
    if name.is_empty() { position.to_string() } else { shortened(name).to_owned() }
}

/// Every shader under a name repeats it, so a long one would cost its length many times over.
fn shortened(name: &str) -> &str {
    const LONGEST: usize = 256;
    &name[..name.floor_char_boundary(LONGEST)]
}

impl Type {
    /// How many numbers it holds.
    pub fn components(&self) -> u32 {
        let fields = self.members.iter().fold(0u32, |sum, member| sum.saturating_add(member.ty.components()));
        fields.saturating_add(self.rows.saturating_mul(self.columns)).saturating_mul(self.count())
    }

    /// Its elements, or 1 if it is no array.
    pub fn count(&self) -> u32 {
        self.elements.max(1)
    }

    pub(crate) fn is_interface(&self) -> bool {
        self.class == TypeClass::InterfacePointer
    }

    /// Whether it holds numbers: a scalar, vector, matrix or structure, or an array of them.
    pub fn is_numeric(&self) -> bool {
        !matches!(self.class, TypeClass::Object | TypeClass::InterfacePointer)
    }
}

impl Number {
    /// A scalar of this type and these bits.
    #[doc(hidden)]
    pub fn new(base: BaseType, bits: u32) -> Self {
        Self { base, bits }
    }
}

/// What the value of an object holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Nothing,
    String,
    States,
    Shader,
}

impl Holds {
    pub fn of(base: BaseType) -> Self {
        use BaseType::*;
        match base {
            String => Self::String,
            Sampler | Sampler1d | Sampler2d | Sampler3d | SamplerCube => Self::States,
            RasterizerState | DepthStencilState | BlendState => Self::States,
            VertexShader | HullShader | DomainShader | GeometryShader | PixelShader | ComputeShader => Self::Shader,
            _ => Self::Nothing,
        }
    }
}
