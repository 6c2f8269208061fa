//! The project's source, read for what a test run cannot show: what a body could have written, had it gone another way.

mod methods;
mod writes;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use syn::visit::{self, Visit};
use syn::{FnArg, Type};

pub use self::writes::{Effects, Write};
use crate::records::Function;

/// A parameter's name, and then fields, with `[]` for any element.
pub type Steps = Vec<String>;

pub struct Definition {
    file: String,
    line: usize,
    /// The type of its impl block, and that block's generics.
    pub owner: Option<(Type, syn::Generics)>,
    pub sig: syn::Signature,
    block: syn::Block,
    /// Whether its module imports `observer`.
    pub sees_observer: bool,
}

#[derive(Default)]
pub struct Source {
    definitions: Vec<Definition>,
    /// Each struct's file, name and fields.
    structs: Vec<(String, String, syn::Fields)>,
    effects: RefCell<BTreeMap<usize, Rc<Effects>>>,
}

struct Reader<'a> {
    source: &'a mut Source,
    file: &'a str,
    owner: Option<(Type, syn::Generics)>,
    sees_observer: bool,
}

fn imports_observer(items: &[syn::Item]) -> bool {
    fn brings(tree: &syn::UseTree, is_ours: bool) -> bool {
        match tree {
            syn::UseTree::Path(path) => brings(&path.tree, path.ident == "frame_assert"),
            syn::UseTree::Group(group) => group.items.iter().any(|tree| brings(tree, is_ours)),
            syn::UseTree::Name(name) => is_ours && name.ident == "observer",
            syn::UseTree::Glob(_) => is_ours,
            syn::UseTree::Rename(_) => false,
        }
    }
    items.iter().any(|item| matches!(item, syn::Item::Use(import) if brings(&import.tree, false)))
}

impl Reader<'_> {
    fn define(&mut self, sig: &syn::Signature, block: &syn::Block) {
        self.source.definitions.push(Definition {
            file: self.file.into(),
            line: sig.ident.span().start().line,
            owner: self.owner.clone(),
            sig: sig.clone(),
            block: block.clone(),
            sees_observer: self.sees_observer,
        });
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let outer = self.sees_observer;
        self.sees_observer = module.content.as_ref().is_some_and(|(_, items)| imports_observer(items));
        visit::visit_item_mod(self, module);
        self.sees_observer = outer;
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let outer = self.owner.replace(((*block.self_ty).clone(), block.generics.clone()));
        visit::visit_item_impl(self, block);
        self.owner = outer;
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.define(&function.sig, &function.block);
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.define(&function.sig, &function.block);
        visit::visit_item_fn(self, function);
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.source.structs.push((self.file.into(), item.ident.to_string(), item.fields.clone()));
    }
}

/// The last segment of a type, behind references, pointers, cells and `Option`.
fn head(ty: &Type) -> Option<&syn::PathSegment> {
    if let Type::Path(path) = peeled(ty) { path.path.segments.last() } else { None }
}

fn peeled(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) => peeled(&reference.elem),
        Type::Path(path)
            if let Some(last) = path.path.segments.last()
                && methods::is_wrapper(&last.ident.to_string())
                && let Some(inner) = arguments(last).next() =>
        {
            peeled(inner)
        }
        _ => ty,
    }
}

fn arguments(segment: &syn::PathSegment) -> impl Iterator<Item = &Type> {
    let all = if let syn::PathArguments::AngleBracketed(all) = &segment.arguments { Some(&all.args) } else { None };
    all.into_iter().flatten().filter_map(|it| if let syn::GenericArgument::Type(ty) = it { Some(ty) } else { None })
}

/// How near two files lie. Of several items with one name, the nearest is taken to be meant.
fn nearness(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

impl Definition {
    pub fn owner_name(&self) -> Option<String> {
        head(&self.owner.as_ref()?.0).map(|head| head.ident.to_string())
    }

    /// The name and the type of each parameter.
    fn parameters(&self) -> impl Iterator<Item = (String, Option<&Type>)> {
        self.sig.inputs.iter().map(|input| match input {
            FnArg::Receiver(_) => ("self".into(), self.owner.as_ref().map(|owner| &owner.0)),
            FnArg::Typed(typed) if let syn::Pat::Ident(name) = &*typed.pat => {
                (name.ident.to_string(), Some(&*typed.ty))
            }
            FnArg::Typed(_) => (String::new(), None),
        })
    }
}

impl Source {
    /// Reads every Rust file below `root`. One that does not parse is passed over, since it may not be built at all.
    pub fn read(root: &Path) -> Self {
        let mut source = Self::default();
        let mut walk = ignore::WalkBuilder::new(root);
        walk.parents(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists());
        for entry in walk.build().flatten().filter(|entry| entry.path().extension().is_some_and(|it| it == "rs")) {
            let Ok(Ok(parsed)) = std::fs::read_to_string(entry.path()).map(|text| syn::parse_file(&text)) else {
                continue;
            };
            let file = &entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
            let sees_observer = imports_observer(&parsed.items);
            Reader { source: &mut source, file, owner: None, sees_observer }.visit_file(&parsed);
        }
        source
    }

    /// The definition of a function that has a frame. There is none if a macro has written it.
    pub fn of(&self, function: &Function) -> Option<(&Definition, Rc<Effects>)> {
        let (file, line, name) = (&function.place.file, function.place.line, function.name.rsplit("::").next()?);
        let is_it = |it: &Definition| it.line == line && Path::new(&it.file) == Path::new(file) && it.sig.ident == name;
        self.definitions.iter().position(is_it).map(|index| (&self.definitions[index], self.effects(index)))
    }

    /// The function of this name, of this type or of none.
    fn find(&self, from: &Definition, owner: Option<&str>, name: &str) -> Option<usize> {
        let all = self.definitions.iter().enumerate();
        let named = all.filter(|(_, it)| it.sig.ident == name && it.owner_name().as_deref() == owner);
        named.max_by_key(|(_, it)| nearness(&it.file, &from.file)).map(|(index, _)| index)
    }

    fn fields(&self, from: &Definition, name: &syn::Ident) -> Option<&syn::Fields> {
        let named = self.structs.iter().filter(|(_, own, _)| name == own);
        named.max_by_key(|(file, ..)| nearness(file, &from.file)).map(|(.., fields)| fields)
    }

    fn type_at<'a>(&'a self, definition: &'a Definition, steps: &[String]) -> Option<&'a Type> {
        let root = definition.parameters().find(|(name, _)| *name == steps[0])?.1?;
        steps[1..].iter().try_fold(root, |ty, step| match (peeled(ty), &**step) {
            (_, writes::SLICE) => Some(ty),
            (Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }), _) => Some(&**elem),
            (Type::Tuple(tuple), _) => tuple.elems.get(step.parse().ok()?),
            (_, "[]") => head(ty).and_then(|head| arguments(head).nth(head.ident.to_string().ends_with("Map").into())),
            _ => {
                let mut fields = self.fields(definition, &head(ty)?.ident)?.iter().enumerate();
                let name = |at: usize, field: &syn::Field| field.ident.as_ref().map_or(at.to_string(), methods::unraw);
                fields.find(|(at, field)| name(*at, field) == *step).map(|(_, field)| &field.ty)
            }
        })
    }

    fn effects(&self, index: usize) -> Rc<Effects> {
        if let Some(known) = self.effects.borrow().get(&index) {
            return Rc::clone(known);
        }
        // A recursive call meets this, and adds nothing.
        self.effects.borrow_mut().insert(index, Rc::default());
        let effects = Rc::new(writes::of(self, &self.definitions[index]));
        self.effects.borrow_mut().insert(index, Rc::clone(&effects));
        effects
    }
}
