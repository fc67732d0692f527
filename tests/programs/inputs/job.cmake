string(REPEAT "word;" 100000 words)
list(TRANSFORM words TOUPPER)
string(SHA1 digest "${words}")
execute_process(COMMAND echo ${digest})
