(* With no method and no count, the default finds clouds, a ring and a wave. Writes shapes.png. *)
SeedRandom[1];
blur[points_, width_] := points + RandomVariate[NormalDistribution[0, width], Dimensions[points]];
shapes = {
  blur[Table[3 {Cos[t], Sin[t]}, {t, RandomReal[2 Pi, 600]}], 0.15],
  blur[ConstantArray[{0, 0}, 200], 0.5],
  blur[Table[{t, Sin[t] - 5.5}, {t, RandomReal[{-4, 11}, 600]}], 0.15],
  blur[ConstantArray[{7, 1.5}, 400], 0.7],
  blur[ConstantArray[{10, -1.5}, 100], 0.35]};

clusters = FindClusters[Join @@ shapes];

Export["shapes.png", ListPlot[clusters, AspectRatio -> Automatic, PlotLabel -> "FindClusters[points]"]];
Print[Length[clusters], " clusters, of sizes ", Length /@ clusters];
