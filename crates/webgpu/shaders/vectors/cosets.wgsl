// Row r is on coset r % cosets. Each coset has its own prime, and its own part of every table.
@group(0) @binding(2) var<storage, read> primes: array<Prime>;

// The coset of the element at `index`, whose prime the arithmetic uses from now on.
fn enter_coset(index: u32) -> u32 {
    var coset = 0u;
    if job.cosets > 1u {
        coset = (job.first_coset + (index >> job.log_size)) % job.cosets;
    }
    prime = primes[coset];
    return coset;
}

fn position_in_row(index: u32) -> u32 {
    return index & ((1u << job.log_size) - 1u);
}
