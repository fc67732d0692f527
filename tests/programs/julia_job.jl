# Fills a large array, among garbage.
array = collect(1:32 << 20)
words = [string(i)^20 for i in 1:100_000]
GC.gc()
println(sum(array), " ", sum(length, words), " ", big(7)^80)
GC.@preserve array run(`python3 $(ENV["SHARE_SCRIPT"]) $(getpid()) $(UInt(pointer(array))) $(sizeof(array))`)
