//! Seeded mutations of a macro's input. `DRR_MUTATIONS` sets how many.

use std::ops::Range;

use proc_macro2::{Group, TokenStream, TokenTree};

fn flatten(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            flatten(group.stream(), all);
        }
        all.push(token);
    }
}

/// Drops, repeats or replaces about one token in `rarity`, and edits some strings.
fn mutate(
    tokens: TokenStream,
    pool: &[TokenTree],
    rarity: usize,
    rng: &mut fastrand::Rng,
) -> TokenStream {
    let mutate_token = |token: TokenTree| match (rng.usize(..rarity * 3), token) {
        (0, _) => vec![],
        (1, token) => vec![token.clone(), token],
        (2, _) => vec![pool[rng.usize(..pool.len())].clone()],
        (_, TokenTree::Group(group)) => {
            vec![Group::new(group.delimiter(), mutate(group.stream(), pool, rarity, rng)).into()]
        }
        (_, TokenTree::Literal(literal)) if rng.usize(..8) == 0 => {
            let mut text: Vec<char> = literal.to_string().trim_matches('"').chars().collect();
            let start = rng.usize(..=text.len());
            let end = rng.usize(start..=text.len().min(start + 6));
            text.splice(
                start..end,
                rng.choice(["", "`", "$", "(", ")", "^", "?", "é", " $x ", "9"]).unwrap().chars(),
            );
            vec![proc_macro2::Literal::string(&String::from_iter(text)).into()]
        }
        (_, token) => vec![token],
    };
    tokens.into_iter().flat_map(mutate_token).collect()
}

/// Has `expand` expand many mutations of `valid`, most of which it must refuse.
pub fn survives_mutation(
    valid: &TokenStream,
    rarities: Range<usize>,
    expand: impl Fn(&TokenStream) -> String,
) {
    let mut pool = Vec::new();
    flatten(valid.clone(), &mut pool);
    let odd = "_ __ r#type é Self self 0 18446744073709551615 340282366920938463463374607431768211456 'a i0 i99999999999 -1.5";
    flatten(odd.parse().unwrap(), &mut pool);
    let rounds = std::env::var("DRR_MUTATIONS").map_or(300, |rounds| rounds.parse().unwrap());
    let refused = (0..rounds).filter(|&seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let rarity = rng.usize(rarities.clone());
        expand(&mutate(valid.clone(), &pool, rarity, &mut rng)).contains("compile_error")
    });
    assert!(refused.count() as u64 > rounds / 2);
}
