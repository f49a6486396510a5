// B3/S23, two rows at a time, for GPUs with no general three-input gate.
//
// A random search found this circuit. It was the shortest one made of the operations that AMD's compiler turns into one
// instruction: any two-input gate but NAND and NOR, `a ^ b ^ c`, `a | b | c` and `(a & b) | c`. Each line below is one
// such instruction.

fn life(p: Part, q: Part, outer: Part, centre: vec4u) -> vec4u {
    // These five values depend only on the pair of rows p, q, so the compiler computes them once for both rows.
    let carried = p.ones & q.ones;
    let twos = (p.twos ^ q.twos) ^ carried;
    let carried_on = carried & ~twos;
    let fours = (p.twos & q.twos) | carried_on;
    let differ = ~(fours ^ twos);

    let odd = (outer.ones ^ p.ones) ^ q.ones;
    let w = (outer.ones | odd) | differ;
    let x = (w ^ outer.twos) ^ twos;
    let dies = (w & fours) | x;
    let may_live = odd | centre;
    return may_live & ~dies;
}
