(* Arrange the penguins' species and sexes in a tree by their mean measurements. Writes hierarchy.svg. *)
table = Import[FileNameJoin[{DirectoryName[$InputFileName], "data", "penguins.csv"}]];
birds = Select[Rest[table], MatchQ[#[[7]], "female" | "male"] &];
rows = Thread[(#[[1]] <> " " <> #[[7]] & /@ birds) -> Standardize[N[birds[[All, 3 ;; 6]]]]];
profiles = GroupBy[rows, First -> Last, Mean];

Export["hierarchy.svg", Dendrogram[profiles, Left, ClusterDissimilarityFunction -> "Average"]];
Print /@ FindClusters[profiles, 2, Method -> {"Agglomerate", "Linkage" -> "Average"}];
