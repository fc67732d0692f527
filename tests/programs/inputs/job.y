%token NUMBER
%left '+'
%left '*'
%%
sum: NUMBER | sum '+' sum | sum '*' sum | '(' sum ')';
