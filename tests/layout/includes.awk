# Prints each line of the given sources that breaks the order of the folders, or uses a library that belongs
# to another folder. Paths are relative to the top of the tree.
BEGIN {
    # A folder includes only itself and folders in earlier rows.
    rows = split("base|config os|pages|heap image stack|bind counters sample|numa|report|job|results|runtime|api|preload cli",
                 row_text, "|")
    for (r = 1; r <= rows; r++)
        for (i = split(row_text[r], names, " "); i > 0; i--)
            row[names[i]] = r
    sole_user["hwloc"] = "bind"
    sole_user["numaif"] = "numa"
    sole_user["papi"] = "counters"
    sole_user["capstone"] = "sample"
    sole_user["dw"] = "sample"
    sole_user["hugetlbfs"] = "os"
}

function complain(text) {
    print FILENAME ":" FNR ": " text
}

FNR == 1 {
    split(FILENAME, steps, "/")
    folder = steps[1] == "src" ? steps[2] : steps[1]
    if (!(folder in row))
        complain(folder " has no place in the order of folders")
}

/^[ \t]*#[ \t]*include/ {
    split($0, parts, /["<>]/)
    header = parts[2]
    used = header ~ /\// ? substr(header, 1, index(header, "/") - 1) : folder
    if (header ~ /\.\.\// || header ~ /\.c$/)
        complain("include a header, by its path from src")
    else if (used != folder && used in row && folder in row && row[used] >= row[folder])
        complain(folder " may not include " used)
}

# By its header, or by loading it.
{
    for (library in sole_user)
        if (folder != sole_user[library] &&
            ($0 ~ "^[ \t]*#[ \t]*include *[<\"]" library "[./]" || $0 ~ "\"lib" library "\\.so[.0-9]*\""))
            complain("only " sole_user[library] " may use " library)
}
