// The article. Build it with `make article`.
//
// No result is typed here. Each number is read from the results, and each sentence that depends on how a test came out
// is either generated or followed by an `expect`, which stops the build if the sentence is no longer true.

#import "layout.typ": abstract, report
#import "results.typ": *
#import "tables.typ": *

#show: report.with(
  title: "When does copying fill a gap? A partial replication of a dissertation on incomplete time series",
  author: "The gapcast maintainers",
  date: datetime(year: 2027, month: 1, day: 2),
)

#let forecasting = package.notebooks.at("03")
#let filling = package.notebooks.at("05")
#let sensitivity = package.notebooks.at("07")
#let panel = package.notebooks.at("09")
#let leaderboard = package.notebooks.at("10")
#let rates(percentages) = span(percentages, write: rate => str(rate) + "%")

#let ENSEMBLES = ("fi-gem", "rmd-fse", "extended-rmd-fse").map(name => name + "-beats-members")
#let FILLS = ("spline", "mi", "ocsfcm").map(rival => "wdc-beats-" + rival)
#let MEASURED = ("Sunspots", "Gauge height (stand-in)", "Air temperature (stand-in)")

#let ensembles = where(claims, claim: ENSEMBLES, notebook: ("03_fi_gem", "04_rmd_fse"))
#let fills = where(claims, claim: FILLS, notebook: "05_wdc_imputation")
#let on-chaos = where(fills, series: "Mackey-Glass")
#let against-mi = where(fills, claim: "wdc-beats-mi", series: MEASURED)
#let no-worse = where(claims, claim: "wdc-no-worse", claimed: "True")
#let advantages = where(result("09_many_series_advantages"), method: "wdc")
#let saved(effect) = percent(1 - calc.exp(-effect))

#abstract[
  A 2005 dissertation by Sirapat Chiewchanwattana proposes to forecast a series with gaps by an ensemble of neural
  networks, each trained on a different fill of the gaps. It also proposes to fill a gap by copying from a similar
  stretch of the series. We rebuilt the methods from the dissertation's front matter, which is all that we had, and
  tested each beside a control that lacks its central idea. *The replication is partial.* The ensembles beat their own
  networks, as claimed, with #span(column(ensembles, "effect"), write: saved) less squared error than the best of them.
  But as many networks on one good fill do as well. Copying is far better than its rivals on the chaotic Mackey-Glass
  series, where the strongest has #rough-ratio(least(on-chaos, "effect")) times its error on average, at a
  sampling step that we knew to favour copying. On sunspots, and on stand-ins for two Thai records, it loses to multiple
  imputation. Copying wins where a series repeats its shapes with little noise, whether it is stationary or not. The
  claim that it matches its rivals on non-stationary series holds where they repeat themselves, and fails on our
  sunspots, rivers and temperatures. Several verdicts reverse under other
  readings of the source, and some of our rules were set after we had seen results. The author has not been asked, so we
  end with the questions that she could settle.
]
#expect(ensembles.all(replicated), "the ensembles beat their own networks")
#expect(ensembles.all(row => row.control_verdict == "not replicated"), "networks on one fill do as well")
#expect(on-chaos.all(row => replicated(row) and row.effect > 1), "WDC is far ahead on Mackey-Glass")
#expect(against-mi.all(row => row.high < 0), "WDC loses to MI on the measured series")

= The dissertation and its claims

Gauges fail and observers miss days, yet most forecasting methods need a complete history. The usual remedy is to fill
the gaps first. Chiewchanwattana's doctoral dissertation at Chulalongkorn University, _Incomplete time-series data
forecasting based on clustering fill-in technique and ensembling neural network model_ @chiewchanwattana2005, treats
both steps. It tests its methods on the Mackey-Glass equation @mackey1977, monthly sunspot numbers, the daily gauge
height of a Thai stream and the daily air temperature of a Thai province. It makes four main claims.

+ *An ensemble over different fills beats each of its networks.* The fill-in generalised ensemble method (FI-GEM) fills
  the history in five ways, trains a multilayer perceptron on each fill, and takes a weighted sum of their forecasts. It
  is said to beat every one of its networks on Mackey-Glass and sunspots, with #rates(forecasting.rates) of the values
  missing, and to do so at every rate.
+ *So does a selective ensemble.* The reconstructed missing data, finite impulse response selective ensemble (RMD-FSE)
  uses another kind of network, and a genetic algorithm chooses which networks to keep. It and an extended form are
  said to beat their networks on sunspots and gauge height, with weights that differ by the missing rate.
+ *Copying fills better than the standard methods.* Varied window clustering (WDC) finds the stretch of the series that
  best resembles a gap's surroundings, and copies from it. With #rates(filling.rates) missing, it is said to beat a
  cubic spline, multiple imputation (MI) and fuzzy c-means with optimal completion (OCSFCM) on average, on all four
  series.
+ *Copying suits non-stationary series.* Its abstract says that on such series WDC is comparable to those rivals or
  better. The Thai abstract adds expectation-maximisation (EM) to the rivals.

*We had only the front matter:* the abstracts, the contents, the captions of tables and figures, and the list of
symbols. We had no code, none of the dissertation's numbers, and none of the publications that its contents cite. The
captions state which method won, so we can test the direction of each claim but not its size. Every method below is
our reconstruction, and every verdict is about that reconstruction.

= Our reconstruction

== Data

We use up to #filling.length values of each series. The two Thai records were not available to us, so the gauge height of a
river in Florida and the air temperature of Hyderabad take their places, and are marked as _stand-ins_. One stand-in
says little about another river, so we also use a panel of #advantages.len() measured series:
#where(advantages, kind: "Rivers").len() rivers (most of them discharge, not height),
#where(advantages, kind: "Temperatures").len() air temperatures and #where(advantages, kind: "Other series").len()
others. We sample Mackey-Glass every #package.mackey_glass_step, the spacing of the usual forecasting benchmark. Values
are hidden completely at random, and rival methods meet the same gaps. The main experiments have #forecasting.runs runs
at each rate for the ensembles, and #filling.runs for the fills; each series of the panel has
#panel.forecast_runs and #panel.runs, at fewer rates. Unless we say otherwise, error means mean squared error (MSE).

== Methods

The five fills of the ensembles are a smoothing spline @reinsch1967, and Gaussian EM @dempster1977 and regularised EM
@schneider2001 in two forms each. EM works on the matrix of lagged windows, where a missing value has several estimates;
one form takes their average and the other takes one at random. FI-GEM trains its perceptrons by the extended Kalman
filter @singhal1989, and weights them by the moments of their validation errors @perrone1993. RMD-FSE trains finite
impulse response networks @wan1993, and selects among them as Zhou, Wu and Tang do @zhou2002. The front matter neither
lists its fills nor describes its extension. We give it the same five fills, and the extended form a sixth, by principal
curves (k-segments) @verbeek2002. The networks have one hidden layer, of #forecasting.hidden units in FI-GEM and
#package.notebooks.at("04").hidden in RMD-FSE. Forecasts are one step ahead, on the last #percent(package.test_share) of
the series, which has no gaps and is kept from the fills, the training and the weights.

For WDC the front matter gives the idea and the symbols, and the steps are ours. The _target_ is a gap with
#filling.smallest_flank to #filling.largest_flank values on each side. At each of these sizes, the cosine between first
differences picks a group of windows that move as the target does. The _reference_ is the member of any group with the
least distance
$ beta^2 = s^2 N^(2 slash (c - 1)), $
where $s^2$ is the variance of target minus window over the $c$ points compared, and $N$ is the length of the series.
The second factor is our correction for luck, since a short window easily finds a close match by chance. The reference's
middle is copied into the gap, and shifted to meet the observations on both sides. At high rates few windows are
complete, so we repeat the search and let filled values count with a reduced weight. Among the rivals, MI @rubin1987 is
the mean of #package.mi_draws imputations from a Gaussian model of windows of #package.mi_width values, and OCSFCM
follows Hathaway and Bezdek @hathaway2001.

== How a claim is judged

*The verdict.* A run's _effect_ is the logarithm of the rival's error over the proposed method's, averaged over the
rates. We mostly print it as a ratio, so that a value above one favours the proposed method. Brackets hold its 95% $t$
interval, over the runs for one series and over the series for a kind of series. We call a difference _clear_ if its
interval excludes equality. A claim to be better is _replicated_ if
the interval lies above one. Failing that, it is _not replicated_ if the interval rules out a gain of
#percent(package.least_gain), and otherwise it is _inconclusive_. A claim to be comparable is allowed a loss of
#percent(package.margin). A claim with several parts needs all of them, and fails if one fails after Holm's correction
@holm1979. The dissertation's own criterion is the sign of an average index, which we take to be the rival's mean
relative excess error.

*The readings.* Where the source leaves a choice, we call each reasonable option a _reading_. A reading must contradict
nothing that the source states, though ours takes two words of its abstract loosely (@copying), and must fill a sine
wave well. We give the verdict under our main reading, and then search the others, on fewer runs, for the fewest changed
choices that reverse it.

*The control.* A control is the proposed method with its idea taken out. For an ensemble it is as many networks, joined
in the same way, but all trained on one fill: EM with averaging. For WDC it is a window copied from a random place with
the same shift, or the previous value carried forward, whichever is the stronger. A win that the control shares says
nothing for the idea.

*These rules were set after we had seen results.* That holds for the verdict rule, the list of readings, the controls
and the correction for luck. We chose the spacing of Mackey-Glass knowing that it favours WDC. The networks' input
scales and one learning rate were set with the test errors of sunspots in view, alike for all members of an ensemble.

= Results

@findings shows our four findings. The evidence follows, in this section and the next.

#enum(..package.findings.map(finding => {
  let (headline, detail) = finding.map(words => words.replace("'", "’"))
  [*#headline* #detail]
}))

#figure(
  image("findings.svg", alt: "Four panels, one for each finding."),
  caption: [
    The four findings. (1)~The ensembles and their controls, with 95% intervals. The weighted sum is FI-GEM, and the
    selections are RMD-FSE and its extended form. (2)~Three chaotic series and their linear twins (@when) as noise is
    added. (3)~The same series before and after a non-stationarity is added; every case is drawn, and the finding counts
    the clear ones. (4)~Comparisons won by the dissertation's own criterion, over three rivals on four series, two of
    them stand-ins.
  ],
) <findings>

== The ensembles

#let criteria = ensembles.map(row => row.criterion.match(regex("(\d+) of (\d+)")).captures.map(int))
#let every-rate = where(claims, claim: "fi-gem-lowest")
#let on-rivers = where(claims, claim: ENSEMBLES, series: "Rivers", claimed: "True")
#let lead-on-chaos = one(ensembles, series: "Mackey-Glass")

The dissertation is right that each ensemble beats each of its networks (@ensembles). By its own criterion the ensemble
wins #criteria.map(array.first).sum() of #criteria.map(array.last).sum() comparisons. The gain over the best network is
#saved(lead-on-chaos.effect) on Mackey-Glass, but only
#span(column(where(ensembles, series: MEASURED), "effect"), write: saved) on the measured series, and over the panel's
rivers it is inconclusive. FI-GEM also has the least mean error at every rate, and by our stricter rule that claim is
#one(every-rate, series: "Sunspots").verdict on sunspots and #one(every-rate, series: "Mackey-Glass").verdict on
Mackey-Glass. Beyond the dissertation's claims, FI-GEM clearly beats its networks over the panel's other series, and no
ensemble does over its temperatures.
#expect(replicated(one(claims, claim: "fi-gem-beats-members", series: "Other series")), "FI-GEM wins on the others")
#expect(where(claims, claim: ENSEMBLES, series: "Temperatures").all(refuted), "no ensemble wins on temperatures")
#expect(on-rivers.all(row => row.verdict == "inconclusive"), "the ensembles' gain on rivers is inconclusive")
#expect(
  every-rate.all(row => row.criterion.starts-with(str(forecasting.rates.len()) + " of")),
  "FI-GEM has the least mean error at every rate",
)

#figure(
  ensemble-table(where(claims, claim: ENSEMBLES, claimed: "True")),
  caption: [
    Does each ensemble beat every one of its networks? The numbers are the error of its best network, and of the
    control, over the ensemble's. For the rivers, the verdict also counts the series on which the ensemble is ahead of
    all its networks. No reading that we tried reverses a verdict that has no letter.
  ],
) <ensembles>

#let each-fill = result("07_sensitivity_each_fill")
#let worst-fill = each-fill.sorted(key: row => row.effect).last()

The gain does not come from the variety of fills. The control beats its own networks too, and it is slightly but clearly
ahead of the proposed ensemble in #share-of(ensembles, row => row.control_high < 0) experiments. Networks that differ
only in their random starts are enough. The control does have a good fill, however, and a user may not know which fill
is good. In a smaller experiment we gave the control each of the five fills in turn. The ensemble was clearly ahead in
#share-of(each-fill, replicated) cases, always against the smoothing spline, whose networks had
#rough-ratio(worst-fill.effect) times its error on #worst-fill.series. Different fills are thus a guard against choosing
a bad one.
#expect(ensembles.all(row => row.swapped_verdict == "replicated"), "the control beats its own networks")
#expect(
  each-fill.filter(replicated).all(row => "Smoothing spline" in row.control) and replicated(worst-fill),
  "only the smoothing spline is a clearly bad fill",
)

#let controls = result("03_fi_gem_controls") + result("04_rmd_fse_controls")
#let picked = where(controls, control: "the network that validates best", series: MEASURED)

The dissertation's ways of joining the networks clearly beat a plain average in
#share-of(where(controls, control: "a plain average"), replicated) experiments. On the measured series, however, simply
keeping the network with the least validation error costs at most #fine-percent(calc.exp(most(picked, "effect")) - 1).

#let linear(file, ..series) = column(where(result(file), method: "autoregression", ..series), "mean_log_ratio")
#let linear-on-measured = (
  linear("table3-1_fi_gem", series: "Sunspots") + linear("table3-2_rmd_fse") + linear("table3-3_extended_rmd_fse")
)
#let weights = result("04_rmd_fse_weights_by_rate")
#let other-gaps = result("07_sensitivity_other_gaps")
#let ensembles-under(gaps) = where(other-gaps, claim: ENSEMBLES, gaps: gaps)

On the measured series the networks themselves add little: a linear autoregression has
#span(linear-on-measured, write: ratio) times the ensembles' error. On Mackey-Glass it has
#rough-ratio(..linear("table3-1_fi_gem", series: "Mackey-Glass")) times FI-GEM's. We find little sign that RMD-FSE's
weights depend on the missing rate, which explains #span(column(weights, "share"), write: fine-percent) of their
variance where chance gives #fine-percent(most(weights, "by_chance")). Under one other reading, on fewer runs, the share
reaches #percent(most(result("07_sensitivity_weights_by_rate"), "share")), where chance gives
#percent(most(result("07_sensitivity_weights_by_rate"), "by_chance")). We also tried gaps that are not scattered at
random, again on fewer runs. The ensembles clearly beat their networks in
#share-of(ensembles-under("outages"), replicated) experiments with outages of several steps, and in
#share-of(ensembles-under("high values"), replicated) where high values are lost most often. They clearly beat the
control in #share-of(ensembles-under(("outages", "high values")), row => row.control_verdict == "replicated").
#expect(linear-on-measured.all(effect => effect < package.margin), "the networks add little on the measured series")
#expect(most(weights, "share") < 2 * most(weights, "by_chance"), "the rate explains little of the weights")

== Filling by copying <copying>

#let straight = where(result("05_wdc_imputation_controls"), control: "straight lines", series: MEASURED)
#let random-on-chaos = one(result("05_wdc_imputation_controls"), control: "a random window", series: "Mackey-Glass")
#let other-wins = where(fills, series: MEASURED).filter(replicated).map(row => (row.claim, row.series))

On Mackey-Glass the dissertation is right by a wide margin (@fills), and the search for a similar window does the work:
a random window has #rough-ratio(random-on-chaos.effect) times the error. On the three measured series WDC wins only
#share-of(where(fills, series: MEASURED), replicated) comparisons. One is against the spline on sunspots, which the
previous value beats too, and the other is against OCSFCM on the gauge height. On all three series MI has
#span(column(against-mi, "effect"), write: ratio) of WDC's error, and straight lines across the gaps have
#span(column(straight, "effect"), write: ratio) of it. We take these series, and the panel's rivers and temperatures, as
the non-stationary ones of the fourth claim. That claim is not replicated on any of them. By the dissertation's own
criterion WDC does beat all three rivals over the rivers, but that is a mean of ratios, which a few large wins can carry.
#expect(
  where(claims, claim: FILLS, series: "Rivers").all(row => row.criterion.ends-with("is above 0")),
  "WDC meets the source's criterion over the rivers",
)
#expect(
  other-wins == (("wdc-beats-spline", "Sunspots"), ("wdc-beats-ocsfcm", "Gauge height (stand-in)")),
  "WDC has just these two wins on the measured series",
)
#expect(
  one(fills, claim: "wdc-beats-spline", series: "Sunspots").swapped_verdict == "replicated",
  "the previous value beats the spline on sunspots",
)
#expect(no-worse.all(refuted), "the abstract's claim is not replicated")

#figure(
  fill-table(where(claims, claim: FILLS, claimed: "True") + no-worse),
  caption: [
    Each rival's error over WDC's. The claim is replicated (#sym.checkmark), not replicated (#sym.times) or inconclusive
    (?). The strongest of all, which includes EM, tests the claim about non-stationary series. The control is a random
    window or, where marked †, the previous value. Stand-ins are marked \*, and the last two rows are over the panel. No
    reading that we tried reverses a verdict that has no letter.
  ],
) <fills>

#let signs = result("07_sensitivity_signs")
#let readings-of-wdc = signs.first().keys().filter(key => lower(key).starts-with("wdc"))
#let kindest(reading) = distinct(signs, "rival").map(rival => most(where(signs, rival: rival), reading)).sum()
#let by-step = where(result("05_wdc_imputation_sampling_step"), series: "Every 1").first()

How, then, might the dissertation have found WDC ahead everywhere? @readings shows one possibility. If MI returns a
single random draw and not the mean of several, its expected squared error about doubles, and WDC beats it on every
series. But the control then beats MI on the measured series as well, so such a win is no evidence for copying. We do
not know that the author did this, and it would not be the whole explanation. No pairing of a reading of WDC with
readings of its rivals wins more than #calc.max(..readings-of-wdc.map(kindest)) of the #fills.len() comparisons. The
rest may lie in the Thai records, or in a step of WDC that we did not think of.
#expect(
  against-mi.all(row => row.reverses_if.starts-with("MI's answer: one draw")),
  "WDC beats a single draw of MI",
)
#let ONE-DRAW = ("MI's answer": "one draw", "WDC's references": "", "WDC's sizes": "", "the series' length": "")
#let one-draw = where(result("07_sensitivity_readings"), claim: "wdc-beats-mi", series: MEASURED, ..ONE-DRAW)
#expect(one-draw.all(row => row.swapped_verdict == "replicated"), "the control beats a single draw of MI")

#let on-mackey-glass = where(result("05_wdc_imputation_runs"), series: "Mackey-Glass")
#let mi-at(rate) = {
  let mean-log(method) = column(where(on-mackey-glass, rate: rate, method: method), "mse").map(calc.ln).sum()
  (mean-log("mi") - mean-log("wdc")) / filling.runs
}
#expect(mi-at(filling.rates.last()) < 0, "MI is ahead on Mackey-Glass at the highest rate")

The win on Mackey-Glass shrinks as more is missing: MI has #rough-ratio(mi-at(filling.rates.first())) times WDC's error
at #filling.rates.first()%, and #ratio(mi-at(filling.rates.last())) of it at #filling.rates.last()%. The win depends on
our reading too, our correction for luck included (@readings). The dissertation's abstract speaks of dividing the series into
separate subsequences and of finding a complete one. Our main reading takes both words loosely, since a reference may
start anywhere and may hold filled values. If references must be both separate and complete, and a gap that finds none
gets a straight line, WDC loses to MI even there. The spacing matters as well. Sampled at every time unit, the series is
so smooth that with #by-step.rate% missing WDC has #rough(by-step.ratio) times the error of the spline, although WDC is
ahead at the higher rates.
#expect(
  one(on-chaos, claim: "wdc-beats-mi").reverses_if == "WDC's references: separate and complete",
  "separate and complete references reverse the win on Mackey-Glass",
)
#expect(
  where(result("05_wdc_imputation_sampling_step"), series: "Every 1").all(row => (row.ratio > 1) == (row == by-step)),
  "the spline wins at the lowest rate alone",
)

#figure(
  image("readings.svg", alt: "MI's error over WDC's on four series, with a row for each reading."),
  caption: [
    Does WDC fill better than MI? Each row changes one choice of our main reading, and shows the 95% interval over
    #sensitivity.runs runs at #sensitivity.rates.len() rates, with the control's beneath it. Separate segments are
    windows that do not overlap. Each panel has its own scale.
  ],
) <readings>

#let ranges = where(claims, claim: "window-range")
#let varied = where(claims, claim: "varied-beats-fixed")

The dissertation also gives each series an appropriate range of window sizes. We take that to be the range that wins
most of the gaps, and its sizes do fill better than the others on #share-of(ranges, replicated) series. Letting the size
vary from gap to gap clearly beats the best fixed size, chosen with hindsight, on #share-of(varied, replicated). These
two tests are our questions and not the source's claims.

= When copying wins <when>

#let map = result("09_many_series_map")
#let systems = where(map, varied: "noise", recurrence: 1)
#let last-win = most(systems.filter(replicated), "noise")
#let beyond = systems.filter(row => row.noise > last-win)
#let twins = where(map, varied: "noise", recurrence: 0)
#let turns = one(result("09_many_series_turns"), against: "the source's rivals")
#let factors(on) = column(where(result("09_many_series_factors"), on: on), "factor")

This section goes beyond the dissertation. A measured series has noise, drift and structure all at once, so we made
series in which each can be set alone. We start from three chaotic systems: Mackey-Glass, Lorenz's equations @lorenz1963
and a laboratory laser. Each returns again and again to shapes that it has had before. Each also has a _linear twin_,
with the same spectrum but random phases @theiler1992, which swings alike and does not repeat itself. The rival is _wide
EM_, a linear method whose windows of #(2 * filling.largest_flank + 1) values reach as far as WDC's. Each case has
#panel.map_runs runs with #systems.first().rate% missing.

*Repetition and noise decide.* With no noise added, wide EM has
#span(column(where(systems, noise: 0), "effect"), write: rough-ratio) times WDC's error. WDC
stays clearly ahead on all three systems up to a noise of #percent(last-win) of their standard deviation, and is behind
on all of them from #percent(least(beyond, "noise")) (@findings, panel~2). On the twins it never wins: wide EM has at
most #ratio(most(twins, "effect")) of its error. The likely reason is that a copy brings along the noise of its source,
which a regression averages away.
#expect(systems.all(row => replicated(row) == (row.noise <= last-win)), "WDC wins on every system up to one noise")
#expect(beyond.all(row => row.effect < 0), "WDC is behind at greater noise")
#expect(twins.all(row => row.effect < 0), "WDC never wins on a twin")

*Non-stationarity does not decide.* To each system and twin, at #panel.change_noise_levels.len() levels of noise, we added a
wandering level, shifts of level, a growing amplitude or alternating regimes. Against the strongest of the
dissertation's three rivals, this turned #out-of(turns.losses_turned, turns.losses) clear losses into clear wins, and
#out-of(turns.wins_turned, turns.wins) clear wins into clear losses (panel~3). WDC thus copes with such changes where it was ahead already, which is
in the dissertation's favour. Most of the losses are on the twins and far from a win, so we also measured how the margin moves. On the systems the changes
multiply WDC's advantage over a rival by #span(factors("Systems"), write: number), and so reduce it. On the twins
the factor is #span(factors("Twins"), write: number), which is mostly a help, but too small a one to win by.
#expect(turns.wins_turned == 0, "non-stationarity turns no win into a loss")
#expect(turns.losses_turned == 0, "non-stationarity turns no loss into a win")
#let steady = where(result("09_many_series_map_by_change"), against: turns.against, change: "Stationary")
#let losses = steady.filter(row => row.high < 0)
#expect(where(losses, recurrence: 0).len() > losses.len() / 2, "most of the losses are on the twins")
#expect(factors("Systems").all(factor => factor < 1), "non-stationarity reduces WDC's advantage on the systems")
#expect(count(factors("Twins"), factor => factor > 1) > factors("Twins").len() / 2, "it mostly helps on the twins")

#let winners = advantages.filter(replicated).sorted(key: row => -row.effect)
#let mended = where(result("09_many_series_advantages"), method: "mended-wdc")
#let by-kind(kind, method) = number(one(result("09_many_series_mended"), kind: kind, method: method).relative_error)
#let better-fill = where(result("09_many_series_better_fill"), fill: "WDC")

*Few of our measured series suit it.* WDC clearly beats wide EM on #share-of(advantages, replicated) series of the panel
(@measured): #listing(winners.map(row => lower(row.series))). The laser is also one of the three systems above. Where
the method does suit a series, it can help the forecasts too. Given WDC's fill in place of its own five, with
#panel.forecast_rates.last()% missing, FI-GEM forecasts Mackey-Glass with
#ratio(-one(better-fill, series: "Mackey-Glass").effect) of its usual error. On sunspots and gauge height the same
change makes no clear difference to the ensembles.
#expect("Laser" in column(winners, "series") and winners.len() < advantages.len() / 4, "WDC wins on few series")
#expect(one(better-fill, series: "Mackey-Glass").low > 0, "WDC's fill helps FI-GEM on Mackey-Glass")
#expect(
  where(better-fill, series: MEASURED).all(row => row.low < 0 and row.high > 0),
  "WDC's fill makes no clear difference on the measured series",
)

*Averaging mends much of the weakness.* If noise is the trouble, copying the mean of the ten best matches should help.
This _mended WDC_ is our change and no part of the replication; we chose that number after seeing results, and tried no other.
As a multiple of the error of straight lines, it takes WDC from #by-kind("Rivers", "wdc") to
#by-kind("Rivers", "mended-wdc") on rivers, from #by-kind("Temperatures", "wdc") to
#by-kind("Temperatures", "mended-wdc") on temperatures, and from #by-kind("Other series", "wdc") to
#by-kind("Other series", "mended-wdc") on the other series. It clearly beats wide EM on #share-of(mended, replicated).
#expect(advantages.zip(mended).all(((plain, mean)) => mean.effect > plain.effect), "ten matches are better than one")

#figure(
  image("measured.svg", alt: "Wide EM's error over WDC's on each series of the panel."),
  caption: [
    WDC and our mended WDC against a linear method, on each series of the panel. A win lies to the right of
    the line. The 95% intervals are over #panel.runs runs at #panel.rates.len() rates.
  ],
) <measured>

= The methods beside today's

#let runs(task) = result("10_leaderboard_" + task + "_runs")
#let leader(task) = {
  expect(board(task).first().method == "auto", "our default leads the " + lower(task))
  [Our default has the least error, #relative(board(task).first())]
}
#let placed(task, method) = {
  let place = board(task).position(row => row.method == method) + 1
  [#name-of(method) is in place #place of #board(task).len(), at #relative(one(board(task), method: method))]
}
#let standing(task) = {
  let rivals = against-default(task)
  [It clearly beats #share-of(rivals, row => row.verdict == "better") rivals]
}

A reader who has gaps to fill will want to know how these methods stand now. We ranked them on
#distinct(runs("fill"), "series").len() further measured series, none a river, and
#distinct(runs("network"), "series").len() groups of neighbouring stations, in a design that was fixed first and run
once. The _gapcast default_ is our own package's fill or forecast, so here we are not neutral. It blends Kalman
smoothers, regressions and matches of similar stretches, by weights measured on the series itself. No default was tuned
on these series, but those of an earlier release were scored on them once. Two of the groups share a source with series
used in development, and one may include some of them.

The rivals have their limits. The classical ones are our own simple forms of the usual methods: they take the season out
first, and ARIMA's orders are few and low. Our MissForest @stekhoven2012 is a small teaching example. The neural imputer
SAITS @du2023 trained for #calc.round(one(board("Networks"), method: "SAITS").seconds / 60) minutes on each group, and
only on scattered gaps. The pretrained forecaster Chronos-2 @ansari2025, on the other hand, may have met some of these
public series in its training.

#let matched(task, methods) = where(against-default(task), rival: methods).all(row => row.verdict == "not told apart")
#let wdc-wins = result("10_leaderboard_wdc_wins")

@board gives each method's error relative to that of the plainest one, and @time sets it against the time taken. The
fills meet scattered gaps and outages, with #rates(leaderboard.rates) of the values missing. #leader("Fills").
#standing("Fills"). ARIMA and the Kalman smoother are among those that it does not.
#placed("Fills", "wdc"), and #placed("Fills", "mended-wdc").
The dissertation's WDC has less error than all of its own rivals on #wdc-wins.len() series, each with a strong cycle:
#listing(column(wdc-wins, "series")). The first two grow severalfold, so they are non-stationary series on which its
claim holds, although ARIMA does better still on both.
#expect(matched("Fills", ("arima", "kalman")), "the default fill is not told apart from ARIMA and Kalman")
#expect(
  column(wdc-wins, "series") == ("Canadian gas", "Eating out", "Pedestrians", "Pulse wave")
    and wdc-wins.slice(0, 2).all(row => row.arima < 1),
  "WDC wins on these four cyclic series, and ARIMA beats it on the two that grow",
)

#let chronos = one(against-default("Forecasts"), rival: "Chronos-2")
#let arima = one(against-default("Forecasts"), rival: "arima")

The forecasts start from a history with gaps and reach #leaderboard.horizon steps ahead, which is more than we asked of
the ensembles in the replication. #leader("Forecasts"). #standing("Forecasts"). ARIMA, ETS, Theta and Chronos-2 are
among those that it does not.
Much of its lead comes from one series (#chronos.left_out). Without that, Chronos-2 has
#ratio(chronos.effect_without_it) times its error in place of #ratio(chronos.effect), and ARIMA
#ratio(arima.effect_without_it) in place of #ratio(arima.effect). #placed("Forecasts", "fi-gem"), and
#placed("Forecasts", "rmd-fse").
#expect(matched("Forecasts", ("arima", "ets", "theta", "Chronos-2")), "the default forecast has these four equals")
#expect(
  chronos.left_out == arima.left_out and chronos.effect_without_it < chronos.effect / 2,
  "one series makes much of the default's lead",
)

In a group, a fill may draw on the other stations, except in the blackouts that strike them all at once.
#leader("Networks"), and the least in #board("Networks").first().wins of the
#column(board("Networks"), "wins").sum() cases. But the groups are few and unlike, so that over them
#lower(standing("Networks")).

#figure(
  grid(
    columns: (1fr, 1fr),
    gutter: 1.2em,
    board-table("Fills", "Fills"),
    stack(spacing: 0.9em, board-table("Forecasts", "Forecasts"), board-table("Networks", "Fills of groups")),
  ),
  kind: table,
  caption: [
    The leaderboard. Relative MSE is the geometric mean of a method's error over that of straight lines or, for
    forecasts, of the last value, with its 95% interval over the series. _Covered_ is the share of true values inside
    the method's 80% interval, if it gives one. The last column says whether our default's error is clearly less (\<) or
    clearly greater (>) than the method's, or not told apart from it (≈), in a test that pairs them by series, after Holm's correction. Linear is straight
    lines; AR, autoregression; ARIMA, an autoregressive integrated moving average; ETS, exponential smoothing; Theta, exponential smoothing with
    a drift; STL, a
    seasonal-trend decomposition; MICE, imputation by chained equations; and KNN, nearest neighbours.
  ],
) <board>

#figure(
  image("time.svg", alt: "Each method's relative error against the seconds that one call takes."),
  caption: [
    Error against the median time of one call, on one processor core. Each key lists the best first. MissForest was not
    timed, and the time of Chronos-2 leaves out its pretraining.
  ],
) <time>

= Four companion papers

#let companions = where(claims, claimed: "True").filter(row => not row.source.starts-with("Chiewchanwattana"))

We treated four later works on related problems in the same way (@companions). These are reconstructions too, and
mostly on data of our choosing: we had the opening pages of two, the text of one without its figures, and the slides of
the last.

#figure(
  companion-table(companions),
  caption: [
    The companion papers' claims. An effect is the logarithm of a ratio of errors or, in the first two claims, a
    difference of error rates; above zero it favours the claim. A claim with several parts shows its weakest, with an
    interval that is not corrected for their number, so its verdict may be less clear than that interval. A test that
    left no room to win, as when the rival makes no error, is inconclusive. No other reading was tried for the forests
    or the Bayesian network.
  ],
) <companions>

#let vowels(method) = one(result("11_autoregressive_forests_errors"), series: "JapaneseVowels", method: method)
#let forests = where(claims, claim: "arf-competitive-with-dtw")

*Autoregressive forests.* Tuncel and Baydogan @tuncel2018 classify a series of several variables by its errors under
each class's forecasting forest. On JapaneseVowels our version gets #fine-percent(vowels("mv-ARF").mean) of the test
cases wrong, and dynamic time warping #fine-percent(vowels("DTW").mean), so the method is competitive, as claimed. The
published rates, which we have at second hand, are #fine-percent(vowels("mv-ARF").published) and
#fine-percent(vowels("DTW").published). Our settings followed one exploratory pass over that test set, which may flatter
the forests. Forests trained on shuffled time steps are not clearly worse on either data set, so these data do not show
that the dynamics do the work.
#expect(forests.all(replicated), "the forests are competitive")
#expect(forests.all(row => row.control_verdict != "replicated"), "shuffled steps are not clearly worse")

#let pruning(form) = where(result("12_ensemble_pruning_errors"), form: form).map(row => row.values().slice(2)).flatten()
#let trend-is-best = one(claims, claim: "pruning-trend-is-best")
#let pool-size = one(claims, claim: "pruning-pool-size")

*Ensemble pruning.* Ma, Dai and Liu @ma2015 pick the members of an ensemble of support vector regressions by four
measures, and report that the one called ReTSP-Trend is best. On the prices of four stock indices we find it far better
than picking at random, but no better than the best of the other three. We named our main reading of that measure after
seeing results. The size of the pool matters when prices are forecast, and not when their changes are. On prices every
choice of members has at least #rough(calc.min(..pruning("prices"))) times the error of repeating the last value, and on
changes the factor is #span(pruning("changes"), write: number).
#expect(refuted(trend-is-best) and trend-is-best.control_low > 0.5, "ReTSP-Trend beats chance but is not the best")
#expect(refuted(pool-size) and "changes" in pool-size.reverses_if, "the pool's size matters on prices alone")

#let networks = where(claims, claim: "dbn-error")
#let in-blackouts(method) = {
  one(result("13_dynamic_bayesian_networks_scores"), network: "River gauges", gaps: "blackouts", method: method).mse
}
#let calibration = where(claims, claim: "dbn-calibration")

*Dynamic Bayesian networks.* Kuhi, Kõrbe Kaare and Koppel @kuhi2015 propose to estimate missing road indicators from
related ones. They report no experiment, so both of ours are our own design. The network fills more accurately than
straight lines, and than the same model with its links cut. That verdict leaves out blackouts, in which all series fail
at once, since the paper supposes that related indicators are still read. In those, on the river gauges, it has
#number(in-blackouts("DBN") / in-blackouts("Linear")) times the error of straight lines. Its intervals are clearly better calibrated than a straight line's on
#share-of(calibration, replicated) data sets, and clearly worse on #share-of(calibration, row => row.high < 0). We
decided after seeing results to count that as our question and not as the paper's claim.
#expect(
  networks.all(row => replicated(row) and row.control_verdict == "replicated"),
  "the Bayesian network beats straight lines and its control",
)

#let robust = where(claims, claim: "trend-robust-wins")

*Trend estimators.* Kalina, Vidnerová and Tichavský @kalina2021 compare estimators of a trend under uneven noise and
outliers. We confirm that robust networks beat plain ones on contaminated data, where networks that drop points without
regard to their errors do not, and that the taut string overfits. We could not confirm a further gain from giving noisier points less weight.
The claims about the networks go by the slides' trimmed error, which leaves out the largest residuals. The slides do not give
the size of the noise, and we matched it to their tables, so only differences between methods
count as evidence.
#expect(robust.all(row => replicated(row) and row.swapped_verdict != "replicated"), "robust networks win")
#expect(where(claims, claim: "trend-string-overfits").all(replicated), "the taut string overfits")
#expect(not where(claims, claim: "trend-aitken-improves").any(replicated), "weighting brings no clear gain")

= Limits

- *We may have built other methods than the author did.* The readings cover the choices that we thought of. A claim that
  is not replicated here has failed in our reconstruction, which does not show that the dissertation's tables are wrong.
- *Two of the four series are stand-ins.* No river or temperature in our panel is Thai, and a record that repeats itself
  more closely than ours would favour WDC.
- *Nothing in the replication was registered beforehand.* We set the rules with results in view, and listed some
  readings knowing that they favour the dissertation.
- *An interval on one series covers only the gaps and the random starts.* It can be narrow and still say nothing of
  another series, or of another stretch of the same one. We correct for multiple tests within a claim, not across
  claims.
- *The account of when copying wins rests on three systems* and four kinds of non-stationarity of our own making. Most
  of our gaps are scattered at random, whereas real ones often come in runs.

= Conclusion, and questions for the author

The replication is partial. The dissertation was right that its ensembles beat their own networks, and right that
copying can fill a gap far better than the standard methods. But several networks on one good fill do as well as
networks on different fills. And what tells whether copying will win is not whether a series is stationary, but whether
it repeats itself with little noise. On rivers and air temperatures like ours, straight lines fill
better than WDC as we rebuilt it.
#expect(
  where(result("09_many_series_mended"), method: "wdc", kind: ("Rivers", "Temperatures")).all(row => row.low > 1),
  "straight lines beat WDC on rivers and temperatures",
)

*The author has not been asked, and has not seen these results.* Her answers to five questions could change them.

+ Did MI return one imputation or the mean of several, and did its windows overlap?
+ Could WDC's reference start at any position, and could it hold values that had been filled? How were windows of
  different sizes compared?
+ How densely was Mackey-Glass sampled, and how long was each series?
+ Which fills did RMD-FSE use, and what did its extension add? Did FI-GEM have five networks, as the caption of the
  dissertation's Figure~3.2 says, or six, as that of its Table~3.1 does?
+ Can the gauge height at Ban Luang and the air temperature at Nakhon Ratchasima still be had?

#heading(numbering: none)[Code and data]

This report is part of gapcast, a Python research compendium under the MIT licence, which holds the methods, the data
with their credits, and a notebook for each experiment. There, `make guests` scores Chronos-2 and SAITS and takes the
times, `make all` recomputes the other results, and `make article` typesets this report from them.

#bibliography("references.bib", title: "References", style: "ieee")
