//! Matching calls against the table of the methods of textures, buffers and streams.

use super::call::{argument_cost, describe};
use super::{Checked, Checker, messages};
use crate::diagnostics::At;
use crate::methods::{self, Role};
use crate::objects::{Object, ObjectKind};
use crate::program::{Argument, Expr, ExprKind, Parameter};
use crate::types::Numeric;

impl<'a> Checker<'a, '_> {
    /// `value` is the object. The first signature that fits is taken.
    pub(super) fn call_object_method(
        &mut self,
        at: At,
        value: &'a Expr<'a>,
        object: &'a Object<'a>,
        name: &str,
        values: &[&'a Expr<'a>],
    ) -> Checked<'a> {
        let kind = object.kind;
        let signatures = methods::signatures(name).iter().filter(|signature| (signature.applies)(kind));
        for signature in signatures.clone() {
            let required = per_argument(signature.required, kind);
            let roles = required.clone().chain(per_argument(signature.optional, kind));
            let with_parameter =
                |(role, &value): (Role, &&'a Expr<'a>)| (role.parameter(signature.method, object, value.ty), value);
            let pairs = roles.clone().zip(values).map(with_parameter);
            if (required.count()..=roles.count()).contains(&values.len()) && pairs.clone().all(fits) {
                let arguments = self.pass(Some(Argument { parameter: Parameter::input(value.ty), value }), pairs)?;
                return Ok(self.node(at, signature.result(object), ExprKind::Method(signature.method, arguments)));
            }
        }
        Err(if signatures.count() > 0 {
            messages::no_overload(at, name, &describe(values))
        } else if kind.is_view() || kind.is_stream() {
            messages::no_method(at, value.ty, name)
        } else {
            messages::no_methods(at, value.ty)
        })
    }
}

/// Each role, as often as it takes an argument on such an object.
fn per_argument(roles: &[Role], kind: ObjectKind) -> impl Iterator<Item = Role> + Clone {
    roles.iter().flat_map(move |&role| std::iter::repeat_n(role, role.count(kind).into()))
}

fn fits<'a>((parameter, value): (Parameter<'a>, &Expr<'a>)) -> bool {
    let kind = value.ty.object().map(|object| object.kind);
    match parameter.role {
        Role::Sampler => kind == Some(ObjectKind::Sampler),
        Role::ComparisonSampler => kind == Some(ObjectKind::ComparisonSampler),
        Role::Words(_) if value.ty.numeric().is_some_and(Numeric::is_matrix) => false,
        _ => argument_cost(parameter, value).is_some(),
    }
}
