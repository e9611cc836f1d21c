// XYZZ (extended Jacobian) coordinates: the point (x / zz, y / zzz), where zz^3 = zzz^2. Infinity
// has zz = zzz = 0. The formulas are add-2008-s, madd-2008-s and dbl-2008-s-1 of the
// Explicit-Formulas Database.
struct Point {
    x: Element,
    y: Element,
    zz: Element,
    zzz: Element,
}

fn of_finite(point: Affine) -> Point {
    let one = from_base(PackedFq(FQ_R));
    return Point(point.x, point.y, one, one);
}

fn is_infinite(point: Affine) -> bool {
    return is_zero(point.x) && is_zero(point.y);
}

fn negated_if(point: Point, negated: bool) -> Point {
    var result = point;
    if negated {
        result.y = sub(Element(), point.y);
    }
    return result;
}

// What `combine` does with its two points.
const ADD = 0u;
const ADD_AFFINE = 1u; // the second is from `of_finite`
const DOUBLE = 2u;     // the second is ignored

// The steps of the formulas that are jumped to.
const COMPARE = 6u;
const DOUBLING = 7u;
const LINE = 9u;
const DONE = 16u;

// Full addition, mixed addition or doubling of finite points, in 14, 10 or 9 products.
//
// WGSL's compilers inline every call, and a dozen inlined products take minutes to compile or lose
// the device. So the formulas are a state machine around one `mul`: each step takes the last
// product, and chooses the factors of the next. A kernel should call this from one place.
fn combine(first: Point, second: Point, operation: u32) -> Point {
    var p = first;
    var span = second.x;
    var rise = second.y;
    var spare = second.zz;
    var doubles = false;
    var product: Element;
    var next = select(0u, DOUBLING, operation == DOUBLE);
    while next < DONE {
        var a: Element;
        var b: Element;
        let current = next;
        next++;
        switch current {
            // Both points are brought to the same denominators.
            case 0u: { a = span; b = p.zz; }
            case 1u: {
                span = product; a = rise; b = p.zzz;
                next = select(next, COMPARE, operation == ADD_AFFINE);
            }
            case 2u: { rise = product; a = p.x; b = spare; }
            case 3u: { p.x = product; a = p.y; b = second.zzz; }
            case 4u: { p.y = product; a = p.zz; b = spare; }
            case 5u: { p.zz = product; a = p.zzz; b = second.zzz; }
            case COMPARE: {
                if operation == ADD_AFFINE { rise = product; } else { p.zzz = product; }
                span = sub(span, p.x);
                rise = sub(rise, p.y);
                if is_zero(span) && is_zero(rise) {
                    a = p.x; b = p.x; next = DOUBLING + 1u;
                } else {
                    a = span; b = span; next = LINE;
                }
            }
            // The tangent has the slope 3 x^2 / 2 y.
            case DOUBLING: { a = p.x; b = p.x; }
            case 8u: {
                doubles = true;
                rise = add(add(product, product), product);
                span = add(p.y, p.y);
                a = span; b = span;
            }
            // The chord or tangent has the slope rise / span. Opposite points have span = 0, so zz
            // becomes 0.
            case LINE: { spare = product; a = p.zz; b = spare; }
            case 10u: { p.zz = product; a = p.x; b = spare; }
            case 11u: { p.x = product; a = span; b = spare; }
            case 12u: { span = product; a = p.zzz; b = span; }
            case 13u: { p.zzz = product; a = p.y; b = span; }
            case 14u: { p.y = product; a = rise; b = rise; }
            default: {
                spare = sub(product, add(p.x, p.x));
                if !doubles {
                    spare = sub(spare, span);
                }
                a = rise; b = sub(p.x, spare);
            }
        }
        product = mul(a, b);
    }
    return Point(spare, sub(product, p.y), p.zz, p.zzz);
}

// The same for any points.
fn combine_any(first: Point, second: Point, operation: u32) -> Point {
    var result = first;
    if is_zero(first.zz) {
        if operation != DOUBLE {
            result = second;
        }
    } else if operation == DOUBLE || !is_zero(second.zz) {
        result = combine(first, second, operation);
    }
    return result;
}
