//! What a `#[frame]` block tells callers of its methods: which take notes for them, and which only read.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{ItemImpl, ReceiverKind, Visibility};

use super::methods::is_universal;
use crate::plan::{audit, reach};
use crate::syntax::function::Function;
use crate::tokens::{code, has_word, view_id};

#[derive(Clone, Copy, PartialEq)]
pub enum Help {
    TakesNotes,
    OnlyReads,
}

/// What callers can count on. A future would run after the call had been collected.
pub fn of(function: &Function) -> Option<Help> {
    let (sig, body) = (&function.sig, function.body.as_ref()?.stream());
    match sig.receiver().map(|receiver| &receiver.kind)? {
        _ if is_universal(&sig.ident) || audit::IS_ON => None,
        ReceiverKind::Reference(_, _, None) => {
            (!matches!(sig.safety, syn::Safety::Unsafe(_)) && !reach::may_hide_writes(&body)).then_some(Help::OnlyReads)
        }
        ReceiverKind::Reference(..)
            if sig.asyncness.is_none() && sig.constness.is_none() && !has_word(&body, "async") =>
        {
            Some(Help::TakesNotes)
        }
        _ => None,
    }
}

/// The impls that say so.
pub fn declare(header: &ItemImpl, function: &Function, help: Help) -> TokenStream {
    let ((params, _, bounds), this) = (header.generics.split_for_impl(), &header.self_ty);
    let (id, configuration) = (
        view_id(&function.sig.ident.unraw().to_string()),
        function.attrs.iter().filter(|attr| attr.path().is_ident("cfg")),
    );
    let within = match &function.vis {
        Visibility::Public(_) => code!(""),
        Visibility::Restricted(to) if to.path.is_ident("crate") => {
            code!(__frame::Helper::above(__frame::module_path!(), __frame::usize::MAX))
        }
        Visibility::Restricted(to) if to.path.is_ident("super") => {
            code!(__frame::Helper::above(__frame::module_path!(), 1))
        }
        _ => code!(__frame::module_path!()),
    };
    let (takes_notes, only_reads, reader) = match help {
        Help::TakesNotes => {
            (code!(__frame::enabled!() && <__frame::Type<Self>>::HAS_MODEL), false, code!(__frame::Nobody))
        }
        Help::OnlyReads => (code!(false), true, code!(&'__a mut Self)),
    };
    code! {
        #(#configuration)*
        #[automatically_derived]
        #[allow(deprecated)]
        impl #params __frame::Helps<#id> for #this #bounds {
            type Reader<'__a> = #reader where Self: '__a;
            const HELPER: __frame::Helper = __frame::Helper { takes_notes: #takes_notes, only_reads: #only_reads, within: #within };
        }
    }
}
