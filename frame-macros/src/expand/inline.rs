//! Writes `assert_frame!` and `snapshot!`.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;

use super::Hooks;
use super::frame::Frame;
use crate::plan::inline::{AssertFrame, Pattern};
use crate::plan::scope::Switch;
use crate::tokens::{Errors, code};

fn import(Pattern { krate, .. }: &Pattern) -> TokenStream {
    code!(use #krate::__private::{self as __frame, probing::*};)
}

pub fn snapshot(plan: Result<Pattern, Errors>) -> TokenStream {
    let pattern = match plan {
        Ok(pattern) => pattern,
        Err(errors) => return code!({ #errors }),
    };
    let (import, model) = (import(&pattern), &pattern.model);
    let paths = Frame { plan: &pattern.frame, model: None, prelude: code!(), is_followed: false }.paths().1.before;
    code!({ #import match &(#model) { model => __frame::Snapshot::pattern(model, |check| { #paths }) } })
}

pub fn assert_frame(plan: Result<AssertFrame, (Errors, TokenStream)>) -> TokenStream {
    let AssertFrame { pattern, name, body, is_async, has_early_exit } = match plan {
        Ok(plan) => plan,
        Err((errors, body)) => return code!({ #errors #body }),
    };
    let (import, model) = (import(&pattern), &pattern.model);
    let frame = Frame {
        plan: &pattern.frame,
        model: None,
        prelude: code!(model.span() => let model = &(#model);),
        is_followed: false,
    };
    let enabled = !matches!(pattern.frame.switch, Switch::Never);
    let due = match &pattern.frame.switch {
        Switch::Sampled(share) => code!(site.meter().sample(#share)),
        Switch::If(condition) => code!(__frame::only_if(|| #condition)),
        Switch::Default | Switch::Always | Switch::Never => code!(true),
    };
    let site = frame.site(|paths, view| code!(__frame::Site::new(#name, #paths) #view));
    let Hooks { before, after } =
        frame.hooks(&code!(__frame::Check::when(site, #enabled, #due, #is_async)), Default::default(), false);
    let body = if has_early_exit { code!(__frame::Ok(#body)) } else { code!(#body) };
    let run = match (is_async, has_early_exit) {
        (true, _) => code!(check.task().run(__frame::pin!(async { #body })).await),
        (false, true) => code!('exit: { #body }),
        (false, false) => body,
    };
    let watchdog = (!is_async && pattern.frame.ends_late()).then(|| code!(check.expect_an_end();));
    let result = if has_early_exit {
        code!(match result {
            __frame::Ok(result) => result,
            __frame::Err(value) => return value,
        })
    } else {
        code!(result)
    };
    // As the value of a `let`, the body could keep the temporaries of its last expression alive.
    code!({ #import let site = const { &#site }; #before #watchdog let result = __frame::then(#run, ()); let returned = &result; #after #result })
}
