//! The impls that join a trait and its implementors to the runtime.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ItemImpl, ItemTrait, Path, parse_quote};

use super::arguments::Arguments;

/// What may follow `dyn Trait`. Each makes a type of its own.
fn auto_traits() -> [TokenStream; 4] {
    let (send, sync) = (quote!(+ __dynamic::Send), quote!(+ __dynamic::Sync));
    [quote!(), quote!(#send), quote!(#sync), quote!(#send #sync)]
}

/// The compiler names this method to an `impl` without the attribute, so the name is the advice.
///
/// A supertrait could have a message of its own. But an `impl` could name that only through a projection, and those
/// overlap once a type has dynamic traits of two crates.
fn required_method() -> TokenStream {
    quote!(__write_savegame_dynamic_with_a_name_on_this_impl)
}

/// The hidden methods through which a trait object reaches its value.
fn signatures(runtime: &Path) -> [TokenStream; 2] {
    let (required, value) = (required_method(), quote!(dyn #runtime::__private::dynamic::Value));
    [quote!(fn #required(&self) -> &#value), quote!(fn __savegame_value_mut(&mut self) -> &mut #value)]
}

fn scope(runtime: &Path, items: &TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated)]
        const _: () = {
            use #runtime::__private::{self as __savegame, dynamic as __dynamic};
            #items
        };
    }
}

pub fn on_trait(item: &ItemTrait, runtime: &Path) -> TokenStream {
    let (ident, name, required) = (&item.ident, format!("dyn {}", item.ident.unraw()), required_method());
    let mut item = item.clone();
    let [shared, exclusive] = signatures(runtime);
    item.items.push(parse_quote!(#[doc(hidden)] #shared;));
    item.items.push(parse_quote!(#[doc(hidden)] #exclusive { #runtime::__private::unreachable() }));
    let pointers = [quote!(Box), quote!(Rc), quote!(Arc), quote!(RcWeak), quote!(ArcWeak)];
    let coerced =
        quote!(match __pointer { #(__dynamic::Pointer::#pointers(__one) => __dynamic::Pointer::#pointers(__one),)* });
    let (in_cells, cells) =
        ([quote!(ref_cell), quote!(mutex), quote!(rw_lock)], [quote!(RefCell), quote!(Mutex), quote!(RwLock)]);
    let impls = auto_traits().map(|auto| {
        quote! {
            #[automatically_derived]
            impl __dynamic::Dynamic for dyn #ident #auto {
                const NAME: &'static __dynamic::str = #name;

                fn implementors() -> &'static __dynamic::OnceLock<__dynamic::Implementors<Self>> {
                    static FOUND: __dynamic::OnceLock<__dynamic::Implementors<dyn #ident #auto>> = __dynamic::OnceLock::new();
                    &FOUND
                }

                fn value(&self) -> &dyn __dynamic::Value {
                    #ident::#required(self)
                }

                fn value_mut(&mut self) -> &mut dyn __dynamic::Value {
                    #ident::__savegame_value_mut(self)
                }
            }

            #[automatically_derived]
            impl<__T: #ident #auto + 'static> __dynamic::Unsize<__T> for dyn #ident #auto {
                fn bare(__pointer: __dynamic::Pointer<__T>) -> __dynamic::Pointer<Self> {
                    #coerced
                }

                #(fn #in_cells(__pointer: __dynamic::Pointer<__dynamic::#cells<__T>>) -> __dynamic::Pointer<__dynamic::#cells<Self>> {
                    #coerced
                })*
            }

            #[automatically_derived]
            impl __savegame::Pointee for dyn #ident #auto {
                type __Loader = __dynamic::ByImplementor;
            }

            #[automatically_derived]
            impl __savegame::Save for dyn #ident #auto + '_ {
                const __REFS: __savegame::Refs = __savegame::Refs::Derived;
                const __SHARING: __dynamic::Sharing = __dynamic::Sharing::TraitObject;
                type __Batching = __savegame::Unbatched;

                fn __saved() -> __savegame::Saved {
                    <__dynamic::Implementors<dyn #ident #auto + 'static>>::saved()
                }

                fn __save(&self, __writer: &mut __savegame::Writer<'_>, __at: __savegame::Handle) -> __savegame::Result<()> {
                    __dynamic::save::<dyn #ident #auto + 'static>(#ident::#required(self), __writer, __at)
                }
            }
        }
    });
    let impls = scope(runtime, &quote!(#(#impls)*));
    quote!(#item #impls)
}

pub fn on_impl(item: &ItemImpl, path: &Path, Arguments { name, old_names, runtime }: &Arguments) -> TokenStream {
    let (ty, autos) = (&item.self_ty, auto_traits());
    let description = quote_spanned!(ty.span()=> <#ty as __dynamic::Value>::description);
    let object = quote_spanned!(path.span()=> dyn #path);
    let items = quote! {
        use __dynamic::Unfit as _;

        __dynamic::require::<#object>();

        __dynamic::submit! {
            __dynamic::Implementor {
                name: #name,
                old_names: &[#(#old_names),*],
                description: #description,
                builders: &[#(<__dynamic::Builds<#ty, dyn #path #autos>>::BUILDERS),*],
            }
        }
    };
    let (item, items) = (with_methods(item, runtime, &quote!(self)), scope(runtime, &items));
    quote!(#item #items)
}

/// Beside an error, this keeps the `impl` from also being blamed for lacking the attribute.
pub fn stub(item: &ItemImpl, runtime: &Path) -> TokenStream {
    with_methods(item, runtime, &quote!(#runtime::__private::unreachable()))
}

/// The `impl`, with hidden methods that return `value`.
fn with_methods(item: &ItemImpl, runtime: &Path, value: &TokenStream) -> TokenStream {
    let mut item = item.clone();
    item.items.extend(signatures(runtime).map(|signature| parse_quote!(#signature { #value })));
    quote!(#item)
}
