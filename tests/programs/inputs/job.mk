load $(PLUGIN)

all: one two
	cat $^

one two:
	echo $@ >$@
