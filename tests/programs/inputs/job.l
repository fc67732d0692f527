%%
[0-9]+ return 1;
[a-z_][a-z0-9_]* return 2;
