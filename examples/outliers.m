(* Find where a vehicle stopped, from its position fixes, and set the fixes on the road aside. *)
SeedRandom[2];
stop[place_, fixes_] := place + # & /@ RandomVariate[NormalDistribution[0, 5], {fixes, 2}];
road = Table[{x, x/2 + 100}, {x, 100, 900, 100}];
fixes = Join[stop[{0, 0}, 120], road, stop[{1000, 400}, 60]];

model = ClusterClassify[fixes, Method -> {"DBSCAN", "NeighborhoodRadius" -> 20, "MinPoints" -> 5}];
stops = Select[GatherBy[fixes, model], Length[#] > 1 &];

Print[Length[#], " fixes near ", Round[Mean[#], 10]] & /@ stops;
Print[Length[Information[model, "Noise"]], " fixes on the road"];
