//! The impls that join a trait and its implementors to the runtime.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ItemImpl, ItemTrait, Path, parse_quote};

use super::arguments::Arguments;

/// What may follow `dyn Trait`. Each makes a type of its own.
fn auto_traits() -> [TokenStream; 4] {
    let (send, sync) = (quote!(+ __dynamic::Send), quote!(+ __dynamic::Sync));
    [quote!(), quote!(#send), quote!(#sync), quote!(#send #sync)]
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
    let (ident, visibility) = (&item.ident, &item.vis);
    let (marker, name) = (format_ident!("__Dynamic{}", ident.unraw()), format!("dyn {}", ident.unraw()));
    let mut item = item.clone();
    item.colon_token.get_or_insert_default();
    item.supertraits.push(parse_quote!(#runtime::__private::dynamic::Registered<#marker>));
    let pointers = [quote!(Box), quote!(Rc), quote!(Arc), quote!(RcWeak), quote!(ArcWeak)];
    let coerced =
        quote!(match __pointer { #(__dynamic::Pointer::#pointers(__one) => __dynamic::Pointer::#pointers(__one),)* });
    let (in_cells, cells) =
        ([quote!(ref_cell), quote!(mutex), quote!(rw_lock)], [quote!(RefCell), quote!(Mutex), quote!(RwLock)]);
    let impls = auto_traits().map(|auto| {
        quote! {
            #[automatically_derived]
            impl __dynamic::Dynamic for dyn #ident #auto {
                type Marker = #marker;
                const NAME: &'static __dynamic::str = #name;

                fn implementors() -> &'static __dynamic::OnceLock<__dynamic::Implementors<Self>> {
                    static FOUND: __dynamic::OnceLock<__dynamic::Implementors<dyn #ident #auto>> = __dynamic::OnceLock::new();
                    &FOUND
                }

                fn value(&self) -> &dyn __dynamic::Value {
                    __dynamic::Registered::<#marker>::__value(self)
                }

                fn value_mut(&mut self) -> &mut dyn __dynamic::Value {
                    __dynamic::Registered::<#marker>::__value_mut(self)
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
                    __dynamic::save::<dyn #ident #auto + 'static>(__dynamic::Registered::<#marker>::__value(self), __writer, __at)
                }
            }
        }
    });
    let impls = scope(runtime, &quote!(#(#impls)*));
    quote! {
        #item

        #[doc(hidden)]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #visibility enum #marker {}

        #impls
    }
}

pub fn on_impl(item: &ItemImpl, path: &Path, Arguments { name, old_names, runtime }: &Arguments) -> TokenStream {
    let (ty, autos) = (&item.self_ty, auto_traits());
    let description = quote_spanned!(ty.span()=> <#ty as __dynamic::Value>::description);
    let registered = registered(item, path, &quote_spanned!(ty.span()=> __value));
    let items = quote! {
        use __dynamic::Unfit as _;

        #registered

        __dynamic::submit! {
            __dynamic::Implementor {
                name: #name,
                old_names: &[#(#old_names),*],
                description: #description,
                builders: &[#(<__dynamic::Builds<#ty, dyn #path #autos>>::BUILDERS),*],
            }
        }
    };
    let items = scope(runtime, &items);
    quote!(#item #items)
}

/// Beside an error, this keeps the `impl` from also being blamed for lacking the attribute.
pub fn stub(item: &ItemImpl, path: &Path, runtime: &Path) -> TokenStream {
    let items = scope(runtime, &registered(item, path, &quote!(__savegame::unreachable())));
    quote!(#item #items)
}

/// `value` is an expression, which can use `__value`.
fn registered(item: &ItemImpl, path: &Path, value: &TokenStream) -> TokenStream {
    let (ty, (generics, _, where_clause)) = (&item.self_ty, item.generics.split_for_impl());
    let (object, binding) = (quote_spanned!(path.span()=> dyn #path), quote_spanned!(ty.span()=> __value));
    quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl #generics __dynamic::Registered<<#object as __dynamic::Dynamic>::Marker> for #ty #where_clause {
            fn __value(&self) -> &dyn __dynamic::Value {
                let #binding = self;
                #value
            }

            fn __value_mut(&mut self) -> &mut dyn __dynamic::Value {
                let #binding = self;
                #value
            }
        }
    }
}
