//! Code declares registers, and RDEF lists the source's resources. This finds the resource of a declaration.

use dxshade_base::Order;
use dxshade_base::d3d::RegisterClass;
use dxshade_container::rdef::Binding;

/// RDEF's bindings, in the order of their registers.
pub(crate) struct BindPoints<'a>(Vec<Binding<'a>>);

impl<'a> BindPoints<'a> {
    pub(crate) fn new(mut bindings: Vec<Binding<'a>>) -> Self {
        bindings.order_by_key(start);
        Self(bindings)
    }

    /// The one that holds all `count` registers. A range that class instances index covers its whole register file, and
    /// so has none.
    pub(crate) fn covering(&self, class: RegisterClass, space: u32, register: u32, count: u32) -> Option<&Binding<'a>> {
        let after = self.0.partition_point(|binding| start(binding) <= (class, space, register));
        let binding =
            self.0[..after].last().filter(|binding| (binding.kind.class(), binding.space) == (class, space))?;
        let end = |first: u32, count: u32| u64::from(first) + u64::from(count);
        let is_unbounded = binding.count == 0;
        (is_unbounded || end(register, count) <= end(binding.register, binding.count)).then_some(binding)
    }
}

fn start(binding: &Binding<'_>) -> (RegisterClass, u32, u32) {
    (binding.kind.class(), binding.space, binding.register)
}
