(* A package with options and messages: the gap statistic, and how well clusters survive a bootstrap. *)
BeginPackage["Validation`"];
GapStatistic::usage = "GapStatistic[data, kmax] gives the gap for 1 to kmax clusters.";
Stability::usage = "Stability[data, k] gives the mean Jaccard agreement of each cluster with its resampled match.";
GapStatistic::few = "`1` points are too few for `2` clusters.";
Begin["`Private`"];

Options[GapStatistic] = {"References" -> 5, Method -> "KMeans"};
scatter[cluster_] := Total[(# - Mean[cluster])^2 & /@ cluster, 2];
logW[data_, k_, opts___] := Log@Total[scatter /@ FindClusters[data, k, opts]];
GapStatistic[data_?MatrixQ, kmax_Integer?Positive, opts : OptionsPattern[]] /;
    Length[data] > kmax || Message[GapStatistic::few, Length[data], kmax] :=
  Module[{box = CoordinateBounds[data], pass = FilterRules[{opts, Options[GapStatistic]}, Options[FindClusters]], refs},
    refs = Table[RandomVariate[UniformDistribution[box], Length[data]], OptionValue["References"]];
    Association@Table[
      With[{w = logW[#, k, Sequence @@ pass] & /@ refs},
        k -> <|"gap" -> Mean[w] - logW[data, k, Sequence @@ pass], "se" -> StandardDeviation[w] Sqrt[1 + 1/Length[w]]|>],
      {k, kmax}]];

jaccard[a_, b_] := Length[Intersection[a, b]]/Length[Union[a, b]];
Stability[data_, k_, rounds_ : 10] := With[{all = Range@Length@data},
  With[{base = FindClusters[data -> all, k]},
    Mean@Table[
      Module[{drawn = Union@RandomChoice[all, Length[all]], found},
        found = FindClusters[data[[drawn]] -> drawn, k];
        Table[Max[jaccard[Intersection[c, drawn], #] & /@ found], {c, base}]],
      {rounds}]]];
End[];
EndPackage[];

SeedRandom[5];
data = Join @@ (RandomVariate[MultinormalDistribution[#, 0.1 IdentityMatrix[2]], 15] & /@ N[CirclePoints[5, 3]]);
gaps = GapStatistic[data, 5, "References" -> 4];
best = SelectFirst[Range[2, 4], gaps[#, "gap"] >= gaps[# + 1, "gap"] - gaps[# + 1, "se"] &];

check[name_, test_] := Print[If[TrueQ[test], "ok ", "FAIL "], name];
check["best", best === 3 && Keys[TakeLargestBy[gaps, #gap &, 1]] === {3}];
check["stable", Stability[data, 3] === {1, 1, 1}];
check["message", Quiet[Check[GapStatistic[Take[data, 3], 5], "refused", GapStatistic::few]] === "refused"];
check["options", Options[GapStatistic, "References"] === {"References" -> 5}];
