//! The declaration of `arith`.

mod eval;
mod predicates;
mod text;
mod verify;

use drr::Int;

drr::dialect! {
    /// Arithmetic on integers and floats, and elementwise on vectors and tensors of them.
    pub mod arith {
        /// Promises that an op does not wrap. If it does, the result is poison.
        flags Overflow {
            /// No signed wrap.
            Nsw,
            /// No unsigned wrap.
            Nuw,
        }

        /// Liberties that may be taken with a floating-point op.
        #[name = "fastmath", separator = ","]
        flags FastMath {
            /// It may be reassociated.
            Reassoc,
            /// A NaN operand or result gives poison.
            Nnan,
            /// An infinite operand or result gives poison.
            Ninf,
            /// The sign of a zero does not matter.
            Nsz,
            /// Division may multiply by the reciprocal.
            Arcp,
            /// It may be fused with another op.
            Contract,
            /// Functions may be approximated.
            Afn,
            /// All of them.
            Fast = Reassoc | Nnan | Ninf | Nsz | Arcp | Contract | Afn,
        }

        /// What [`CmpI`] tests. `S` is for signed, `U` for unsigned.
        #[repr(i64)]
        enum IntPredicate { Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge }

        /// What [`CmpF`] tests. With a NaN operand, the `O` cases are false and the `U` cases true.
        #[repr(i64)]
        enum FloatPredicate { False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Ugt, Uge, Ult, Ule, Une, Uno, True }

        /// How [`TruncF`] rounds.
        #[repr(i32)]
        enum RoundingMode { ToNearestEven, Downward, Upward, TowardZero, ToNearestAway }

        const BINARY: &str = "$lhs `,` $rhs attr-dict `:` type($lhs)";
        const WRAPPING: &str = "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($lhs)";
        const EXACT: &str = "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($lhs)";
        const FLOAT: &str = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)";
        const CAST: &str = "$input attr-dict `:` type($input) `to` type($result)";

        /// An integer, a float, or elements.
        #[constant(value), verify(verify::constant), format = "attr-dict $value", value_name(text::constant_name)]
        op Constant { value: Typed } -> TypeOf<value>;
        /// One of two values, chosen whole by an `i1` or else element by element.
        #[pure, verify(verify::select), eval(eval::select), parse(text::parse_select), print(text::print_select)]
        op Select<T>(condition: BoolLike, true_value: T, false_value: T) -> T;

        /// Wrapping addition.
        #[pure, commutative, name = "addi", eval(eval::addi), format = WRAPPING]
        op AddI<T: IntLike>(lhs: T, rhs: T) {
            #[droppable, name = "overflowFlags"] overflow: Overflow = Overflow::empty(),
        } -> T;
        /// Wrapping subtraction.
        #[pure, name = "subi", eval(eval::subi), format = WRAPPING]
        op SubI<T: IntLike>(lhs: T, rhs: T) {
            #[droppable, name = "overflowFlags"] overflow: Overflow = Overflow::empty(),
        } -> T;
        /// Wrapping multiplication.
        #[pure, commutative, name = "muli", eval(eval::muli), format = WRAPPING]
        op MulI<T: IntLike>(lhs: T, rhs: T) {
            #[droppable, name = "overflowFlags"] overflow: Overflow = Overflow::empty(),
        } -> T;
        /// Unsigned addition, and its carry.
        #[pure, commutative, name = "addui_extended", eval(eval::addui_extended)]
        #[format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"]
        op AddUIExtended<T: IntLike>(lhs: T, rhs: T) -> (sum: T, overflow: BoolLike<T>);
        /// Both halves of the signed product.
        #[pure, commutative, name = "mulsi_extended", eval(eval::mulsi_extended), format = BINARY]
        op MulSIExtended<T: IntLike>(lhs: T, rhs: T) -> (low: T, high: T);
        /// Both halves of the unsigned product.
        #[pure, commutative, name = "mului_extended", eval(eval::mului_extended), format = BINARY]
        op MulUIExtended<T: IntLike>(lhs: T, rhs: T) -> (low: T, high: T);
        /// Unsigned division.
        #[pure, name = "divui", eval(eval::divui), format = EXACT]
        op DivUI<T: IntLike>(lhs: T, rhs: T) { #[droppable, name = "isExact"] exact: Option<Unit> } -> T;
        /// Signed division, rounding toward zero.
        #[pure, name = "divsi", eval(eval::divsi), format = EXACT]
        op DivSI<T: IntLike>(lhs: T, rhs: T) { #[droppable, name = "isExact"] exact: Option<Unit> } -> T;
        /// Unsigned division, rounding up.
        #[pure, name = "ceildivui", eval(eval::ceildivui), format = BINARY]
        op CeilDivUI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Signed division, rounding up.
        #[pure, name = "ceildivsi", eval(eval::ceildivsi), format = BINARY]
        op CeilDivSI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Signed division, rounding down.
        #[pure, name = "floordivsi", eval(eval::floordivsi), format = BINARY]
        op FloorDivSI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// The remainder of unsigned division.
        #[pure, name = "remui", eval(eval::remui), format = BINARY]
        op RemUI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// The remainder of signed division, with the sign of `lhs`.
        #[pure, name = "remsi", eval(eval::remsi), format = BINARY]
        op RemSI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Bitwise and.
        #[pure, commutative, name = "andi", eval(|a: Int, b: Int| a & b), format = BINARY]
        op AndI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Bitwise or.
        #[pure, commutative, name = "ori", eval(|a: Int, b: Int| a | b), format = BINARY]
        op OrI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Bitwise exclusive or.
        #[pure, commutative, name = "xori", eval(|a: Int, b: Int| a ^ b), format = BINARY]
        op XOrI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Shifts left. An amount of the width or more gives poison.
        #[pure, name = "shli", eval(eval::shli), format = WRAPPING]
        op ShLI<T: IntLike>(lhs: T, rhs: T) {
            #[droppable, name = "overflowFlags"] overflow: Overflow = Overflow::empty(),
        } -> T;
        /// Shifts right, filling with zeros.
        #[pure, name = "shrui", eval(eval::shrui), format = EXACT]
        op ShRUI<T: IntLike>(lhs: T, rhs: T) { #[droppable, name = "isExact"] exact: Option<Unit> } -> T;
        /// Shifts right, filling with the sign bit.
        #[pure, name = "shrsi", eval(eval::shrsi), format = EXACT]
        op ShRSI<T: IntLike>(lhs: T, rhs: T) { #[droppable, name = "isExact"] exact: Option<Unit> } -> T;
        /// The greater, read as signed.
        #[pure, commutative, name = "maxsi", eval(|a: Int, b: Int| a.smax(b)), format = BINARY]
        op MaxSI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// The greater, read as unsigned.
        #[pure, commutative, name = "maxui", eval(|a: Int, b: Int| a.umax(b)), format = BINARY]
        op MaxUI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// The lesser, read as signed.
        #[pure, commutative, name = "minsi", eval(|a: Int, b: Int| a.smin(b)), format = BINARY]
        op MinSI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// The lesser, read as unsigned.
        #[pure, commutative, name = "minui", eval(|a: Int, b: Int| a.umin(b)), format = BINARY]
        op MinUI<T: IntLike>(lhs: T, rhs: T) -> T;
        /// Compares integers.
        #[pure, name = "cmpi", eval(eval::cmpi)]
        #[format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"]
        op CmpI<T: IntLike>(lhs: T, rhs: T) { predicate: IntPredicate } -> BoolLike<T>;

        /// Flips the sign.
        #[pure, name = "negf", eval(eval::negf)]
        #[format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"]
        op NegF<T: FloatLike>(input: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// Addition.
        #[pure, commutative, name = "addf", eval(eval::addf), format = FLOAT]
        op AddF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// Subtraction.
        #[pure, name = "subf", eval(eval::subf), format = FLOAT]
        op SubF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// Multiplication.
        #[pure, commutative, name = "mulf", eval(eval::mulf), format = FLOAT]
        op MulF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// Division.
        #[pure, name = "divf", eval(eval::divf), format = FLOAT]
        op DivF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// The remainder of division, with the sign of `lhs`.
        #[pure, name = "remf", eval(eval::remf), format = FLOAT]
        op RemF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// The greater; NaN if either is.
        #[pure, commutative, name = "maximumf", eval(eval::maximumf), format = FLOAT]
        op MaximumF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// The lesser; NaN if either is.
        #[pure, commutative, name = "minimumf", eval(eval::minimumf), format = FLOAT]
        op MinimumF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// The greater; a NaN gives way to the other operand.
        #[pure, commutative, name = "maxnumf", eval(eval::maxnumf), format = FLOAT]
        op MaxNumF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// The lesser; a NaN gives way to the other operand.
        #[pure, commutative, name = "minnumf", eval(eval::minnumf), format = FLOAT]
        op MinNumF<T: FloatLike>(lhs: T, rhs: T) { #[droppable] fastmath: FastMath = FastMath::empty() } -> T;
        /// Compares floats.
        #[pure, name = "cmpf", eval(eval::cmpf)]
        #[format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"]
        op CmpF<T: FloatLike>(lhs: T, rhs: T) {
            predicate: FloatPredicate,
            #[droppable] fastmath: FastMath = FastMath::empty(),
        } -> BoolLike<T>;

        /// Widens, filling with zeros.
        #[pure, verify(verify::widens), name = "extui", eval(eval::zero_extend), format = CAST]
        op ExtUI(input: Like<SignlessInteger>) -> Like<SignlessInteger>;
        /// Widens, filling with the sign bit.
        #[pure, verify(verify::widens), name = "extsi", eval(eval::sign_extend), format = CAST]
        op ExtSI(input: Like<SignlessInteger>) -> Like<SignlessInteger>;
        /// Keeps the low bits.
        #[pure, verify(verify::narrows), name = "trunci", eval(eval::trunci)]
        #[format = "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)"]
        op TruncI(input: Like<SignlessInteger>) {
            #[droppable, name = "overflowFlags"] overflow: Overflow = Overflow::empty(),
        } -> Like<SignlessInteger>;
        /// Converts to a wider float.
        #[pure, verify(verify::widens), name = "extf", eval(eval::extf)]
        #[format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"]
        op ExtF(input: FloatLike) { #[droppable] fastmath: Option<FastMath> } -> FloatLike;
        /// Rounds to a narrower float.
        #[pure, verify(verify::narrows), name = "truncf", eval(eval::truncf)]
        #[format = "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"]
        op TruncF(input: FloatLike) {
            #[name = "roundingmode"] rounding: Option<RoundingMode>,
            #[droppable] fastmath: Option<FastMath>,
        } -> FloatLike;
        /// Converts to a wider float, and multiplies by the exponent of `scale`.
        #[pure, verify(verify::widens), name = "scaling_extf", eval(eval::scaling_extf)]
        #[format = "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict
            `:` type($input) `,` type($scale) `to` type($result)"]
        op ScalingExtF(input: FloatLike, scale: FloatLike) { #[droppable] fastmath: Option<FastMath> } -> FloatLike;
        /// Divides by the exponent of `scale`, and rounds to a narrower float.
        #[pure, verify(verify::narrows), name = "scaling_truncf", eval(eval::scaling_truncf)]
        #[format = "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict
            `:` type($input) `,` type($scale) `to` type($result)"]
        op ScalingTruncF(input: FloatLike, scale: FloatLike) {
            #[name = "roundingmode"] rounding: Option<RoundingMode>,
            #[droppable] fastmath: Option<FastMath>,
        } -> FloatLike;
        /// The float nearest to an unsigned integer.
        #[pure, verify(verify::keeps_shape), name = "uitofp", eval(eval::uitofp), format = CAST]
        op UIToFP(input: Like<SignlessInteger>) -> FloatLike;
        /// The float nearest to a signed integer.
        #[pure, verify(verify::keeps_shape), name = "sitofp", eval(eval::sitofp), format = CAST]
        op SIToFP(input: Like<SignlessInteger>) -> FloatLike;
        /// The integer part, as unsigned; poison if it does not fit.
        #[pure, verify(verify::keeps_shape), name = "fptoui", eval(eval::fptoui), format = CAST]
        op FPToUI(input: FloatLike) -> Like<SignlessInteger>;
        /// The integer part, as signed; poison if it does not fit.
        #[pure, verify(verify::keeps_shape), name = "fptosi", eval(eval::fptosi), format = CAST]
        op FPToSI(input: FloatLike) -> Like<SignlessInteger>;
        /// Converts to or from `index`, as signed.
        #[pure, verify(verify::index_cast), eval(eval::sign_extend), format = CAST]
        op IndexCast(input: IntLike | MemRef<SignlessInteger | index>) -> IntLike | MemRef<SignlessInteger | index>;
        /// Converts to or from `index`, as unsigned.
        #[pure, verify(verify::index_cast), name = "index_castui", eval(eval::zero_extend), format = CAST]
        op IndexCastUI(input: IntLike | MemRef<SignlessInteger | index>) -> IntLike | MemRef<SignlessInteger | index>;
        /// The same bits as another type.
        #[pure, verify(verify::bitcast), eval(eval::bitcast), format = CAST]
        op Bitcast(input: SignlessInteger | Float | Shaped<SignlessInteger | Float>)
            -> SignlessInteger | Float | Shaped<SignlessInteger | Float>;
    }
}
