/* Copies, gathers and scatters floats and integers, converting them on the way. */

KERNEL void move_kernel(GLOBAL uint8_t *to, GLOBAL const uint8_t *from, GLOBAL const uint8_t *indices,
                        GLOBAL const uint8_t *workspace, GLOBAL uint8_t *faults, PARAMETERS(gpu_move))
{
    int64_t first = POSITION(p) * p.per_thread;
    for (int64_t position = first; position < lesser(first + p.per_thread, p.count); position++) {
        route way = find_route(p, indices, workspace, faults, position);
        if (!way.taken) continue;
        GLOBAL const uint8_t *element = from + way.from;
        if (p.to.type == p.from.type) copy_element(p.to.type, to + way.to, element);
        else if (is_integer(p.from.type)) store_integer(p.to.type, to + way.to, load_integer(p.from.type, element));
        else store_float(p.to.type, to + way.to, load_float(p.from.type, element));
    }
}
