//! The attributes of the `crosswarp` crate. They read only signatures and fields, so they need no
//! parser.

use proc_macro::{Delimiter, Spacing, TokenStream, TokenTree};

struct Signature {
    visibility: String,
    is_async: bool,
    is_unsafe: bool,
    name: String,
    /// Each name and type.
    parameters: Vec<(String, String)>,
}

fn text_of(tokens: &[TokenTree]) -> String {
    tokens.iter().cloned().collect::<TokenStream>().to_string()
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(own) if own.as_char() == mark)
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(own) if own.to_string() == word)
}

fn read_parameter(tokens: &[TokenTree]) -> Result<(String, String), &'static str> {
    let colon = tokens.iter().position(|token| is_mark(token, ':'));
    match colon.map(|at| tokens.split_at(at)) {
        Some(([.., TokenTree::Ident(name)], [_, kind @ ..])) if name.to_string() != "_" => {
            Ok((name.to_string(), text_of(kind)))
        }
        _ => Err("each parameter or field needs a plain name"),
    }
}

fn read_parameters(list: TokenStream) -> Result<Vec<(String, String)>, &'static str> {
    let tokens: Vec<_> = list.into_iter().collect();
    let mut depth = 0;
    let is_separator = |token: &TokenTree| {
        depth += i32::from(is_mark(token, '<')) - i32::from(is_mark(token, '>'));
        depth == 0
            && matches!(token, TokenTree::Punct(own) if own.as_char() == ',' && own.spacing() == Spacing::Alone)
    };
    tokens.split(is_separator).filter(|part| !part.is_empty()).map(read_parameter).collect()
}

fn read_signature(item: TokenStream) -> Result<Signature, &'static str> {
    let tokens: Vec<_> = item.into_iter().collect();
    let keyword = tokens.iter().position(|token| is_word(token, "fn"));
    let (head, rest) = tokens.split_at(keyword.ok_or("a kernel must be a function")?);
    let [_, name, TokenTree::Group(list), TokenTree::Group(_)] = rest else {
        return Err("a kernel has no generic parameters and no result");
    };
    let visibility = match head.iter().position(|token| is_word(token, "pub")).map(|at| &head[at..])
    {
        Some(all @ [_, TokenTree::Group(scope), ..])
            if scope.delimiter() == Delimiter::Parenthesis =>
        {
            &all[..2]
        }
        Some(all) => &all[..1],
        None => &[],
    };
    Ok(Signature {
        visibility: text_of(visibility),
        is_async: head.iter().any(|token| is_word(token, "async")),
        is_unsafe: head.iter().any(|token| is_word(token, "unsafe")),
        name: name.to_string(),
        parameters: read_parameters(list.stream())?,
    })
}

fn write_module(signature: &Signature) -> String {
    let Signature { visibility, name, parameters, .. } = signature;
    let list = |write: fn(usize, &str) -> String| -> String {
        parameters.iter().enumerate().map(|(number, (_, kind))| write(number, kind)).collect()
    };
    let types = list(|_, kind| format!("{kind},"));
    let values = list(|number, _| format!("value{number},"));
    let arguments =
        list(|number, kind| format!("value{number}: impl ::crosswarp::Argument<{kind}>,"));
    let safety = if signature.is_unsafe { "unsafe" } else { "" };
    let runner = if signature.is_async { "run_in_turns" } else { "run_straight" };
    let label = name.trim_start_matches("r#");
    format!(
        r#"
        /// Launches the kernel of this name.
        #[allow(dead_code, non_snake_case, unused_imports, unused_unsafe, clippy::all)]
        {visibility} mod {name} {{
            use super::*;

            /// The kernel, for `launch_kernel`.
            pub {safety} fn kernel() -> ::crosswarp::Kernel<({types})> {{
                ::crosswarp::Kernel::from_entry("{label}", |share| {{
                    let ({values}) = share.arguments::<({types})>();
                    share.{runner}(#[inline(always)] move || unsafe {{ super::{name}({values}) }})
                }})
            }}

            /// What `<<<grid, block>>>` does in CUDA.
            pub {safety} fn launch(
                stream: &::crosswarp::Stream, grid: ::crosswarp::Grid, block: ::crosswarp::Block, {arguments}
            ) -> ::crosswarp::Operation {{
                ::crosswarp::launch_kernel(stream, &unsafe {{ kernel() }}, grid, block, ({values}))
            }}
        }}"#
    )
}

fn join(before: &str, item: TokenStream, after: &str) -> TokenStream {
    let parse = |text: &str| text.parse::<TokenStream>().expect("the macro writes Rust");
    [parse(before), item, parse(after)].into_iter().collect()
}

/// Makes a kernel of a function, and adds a module of the same name with `launch` and `kernel`.
///
/// A kernel that waits for other threads is `async`. One that is `unsafe` is unsafe to launch.
#[proc_macro_attribute]
pub fn kernel(_: TokenStream, item: TokenStream) -> TokenStream {
    match read_signature(item.clone()) {
        Ok(signature) => join(
            "#[inline(always)] #[allow(clippy::too_many_arguments)]",
            item,
            &write_module(&signature),
        ),
        Err(problem) => join(&format!("compile_error!({problem:?});"), item, ""),
    }
}

/// Marks a function that kernels call, and lets it be inlined into their loops over threads.
#[proc_macro_attribute]
pub fn device_function(_: TokenStream, item: TokenStream) -> TokenStream {
    join("#[inline]", item, "")
}

fn write_plain(item: TokenStream) -> Result<String, &'static str> {
    let tokens: Vec<_> = item.into_iter().collect();
    let [.., keyword, name, TokenTree::Group(list)] = tokens.as_slice() else {
        return Err("only a structure with named fields can derive Plain");
    };
    if !is_word(keyword, "struct") {
        return Err("only a structure without generic parameters can derive Plain");
    }
    let sizes: String = read_parameters(list.stream())?
        .iter()
        .map(|(_, kind)| format!("+ size::<{kind}>()"))
        .collect();
    Ok(format!(
        r#"
        unsafe impl ::crosswarp::Plain for {name} {{}}
        const _: () = {{
            const fn size<T: ::crosswarp::Plain>() -> usize {{ ::core::mem::size_of::<T>() }}
            assert!(size::<{name}>() == 0 {sizes}, "{name} has padding; give it a field for that");
        }};"#
    ))
}

/// Checks that a structure's fields are all `Plain`, and that they leave no padding.
#[proc_macro_derive(Plain)]
pub fn plain(item: TokenStream) -> TokenStream {
    let text = write_plain(item).unwrap_or_else(|problem| format!("compile_error!({problem:?});"));
    join(&text, TokenStream::new(), "")
}
