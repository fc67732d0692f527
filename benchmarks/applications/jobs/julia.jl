#!/usr/bin/env julia
# Garbage-collected work: sorting, a dictionary of small vectors, and array expressions with temporaries.
function main()
    values = [hash(i) for i in 1:5_000_000]
    order = sortperm(values)
    groups = Dict{UInt64,Vector{Int}}()
    for i in 1:1_500_000
        push!(get!(Vector{Int}, groups, values[order[i]] % 600_000), i)
    end
    field = Float64.(order)
    for _ in 1:12
        field = 0.5 * (field + circshift(field, 1))
    end
    println(length(groups), " ", order[1], " ", round(field[1000]))
end

main()
