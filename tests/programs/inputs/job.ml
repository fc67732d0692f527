let table = Hashtbl.create 16
let () =
  for i = 1 to 300000 do Hashtbl.add table i (String.make (i mod 200) 'x') done;
  Gc.compact ();
  print_int (Hashtbl.fold (fun _ word sum -> sum + String.length word) table 0)
