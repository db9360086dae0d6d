drr::dialect! {
    pub mod toy {
        const UNARY: &str = "$input attr-dict";

        #[format = "$lsh `,` $right attr-dict"]
        op Unknown(lhs: i32, rhs: i32);
        #[format = "$lhs `,` $lhs"]
        op Incomplete<T>(lhs: T, rhs: T) { body: Region } -> T;
        #[format = "$a to attr-dict"]
        op Keyword(a: i32);
        #[format = "$a attr-dcit"]
        op Directive(a: i32);
        #[format = "`a b` attr-dict"]
        op Literal;
        #[format = "attr-dict `open"]
        op Unclosed;
        #[format = "attr-dict `:` type($result"]
        op Parenthesis -> Any;
        #[format = "attr-dict $result"]
        op Result -> Any;
        #[format = "attr-dict type($axis)"]
        op TypeOfField { axis: i64 };
        #[format = "(`with` $a)? attr-dict"]
        op NoAnchor(a: Option<i32>);
        #[format = "$a^ attr-dict"]
        op StrayAnchor(a: Option<i32>);
        #[format = "(`with`^ $a)? attr-dict"]
        op BadAnchor(a: i32);
        #[format = "$exact oilist($axis) attr-dict"]
        op Switch { exact: Option<Unit>, axis: Option<i64> };
        #[format = "attr-dict $body $value `:` type(results)"]
        op Ambiguous { value: Typed, body: Region } -> Any;
        #[format = "operands attr-dict"]
        op Groups(a: [i32], b: [i32]);
        #[format = UNARY]
        op Shared(input: Any);
        #[format = UNRAY]
        op UnknownShared(input: i32);
        #[format = "attr-dict", parse(f)]
        op Both;
        #[print(f)]
        op Half;
    }
}

fn main() {}
