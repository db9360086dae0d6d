drr::dialect! {
    pub mod toy {
        op Add;
        op Add;
        op Dialect;
        #[name = "add"]
        op Plus;
        op Members(a: Any, a: Any) { result: i64 } -> Any;
        op Reserved(new: Any) { #[name = "operandSegmentSizes"] sizes: [i32] };
        op TextNames { a: i64, #[name = "a"] b: i64, max_size: i64, maxSize: i64 };
        op Params<T, T>(a: T);
        type Record(get: i64);
        type Order(a: Option<i64>, b: i64);

        enum Empty {}
        enum Cases { A, A, #[name = "a"] B }
        enum Values { A = 1, B = 0, C }
        #[repr(i8)]
        enum Wide { A = 255, B }
        flags Groups { Reassoc, Fast = Reasoc | 2, empty }
    }
}

fn main() {}
