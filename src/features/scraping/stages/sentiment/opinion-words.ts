/**
 * Model-labelled ratings from -4 to 4, for the words of news and reviews that the public lexicons lack or, having been
 * made for social media, misread. An underscore joins the words of a phrase.
 */
export const OPINION_WORDS: [rating: number, words: string][] = [
  [
    3,
    `breathtaking dazzling electrifying enthralling exhilarating exquisite extraordinary flawless hilarious
    impeccable incredible knockout masterful masterly masterpiece mesmerizing miraculous peerless phenomenal
    riveting rocks spellbinding stellar stunner sublime superlative transcendent unbeatable unforgettable unmatched
    unparalleled unrivaled virtuoso 5_stars awe_inspiring blown_away can't_go_wrong first_rate five_stars
    highly_recommend must_have must_see second_to_none top_notch tour_de_force world_class`,
  ],
  [
    2,
    `absorbing acclaimed accomplished adept admirable adroit affecting affordable alluring appetizing artful
    articulate assured astute attentive authentic bargain beguiling bravura breakthrough breeze brisk candid
    captivating charismatic classy commendable compassionate compelling conscientious convenient courteous cozy
    crisp dedicated deft delicious dependable diligent distinguished durable efficient effortless elegant eloquent
    endearing engrossing enlightening entrancing evocative exceptional exemplary expert exuberant fascinating
    flourishing fruitful gem graceful gratifying gripping gutsy handy heartfelt heartwarming hospitable illuminating
    imaginative immersive indispensable infectious informative ingenious insightful intuitive invaluable inventive
    invigorating irresistible laudable lavish lucid luminous lush lyrical magical majestic memorable meticulous
    milestone nifty nimble nuanced observant painless perceptive picturesque pioneering pleasantly pleasurable
    poignant polished praiseworthy pristine proficient prosperous quintessential radiant ravishing recommend
    refreshing reliable remarkable resilient resonant resourceful rewarding riotous rousing savvy scrumptious
    seamless sensational skillful sleek snappy soulful sparkling spectacular spirited spotless stirring striking
    sturdy stylish sumptuous superbly superior suspenseful tasteful tasty taut tender thriving touching trustworthy
    unflinching upbeat uplifting versatile vibrant visionary vivid winning witty worthwhile wry zippy crowd_pleaser
    crystal_clear exceeded_my feel_good high_quality i_like just_right laugh_out_loud life_affirming like_it
    no_complaints no_issues no_problem no_problems pays_off really_like stands_out state_of_the_art
    thought_provoking thumbs_up user_friendly very_well well_acted well_built well_crafted well_designed well_done
    well_made well_worth well_written work_well works_great works_well worth_it worth_seeing`,
  ],
  [
    1.2,
    `abundant accessible accurate achievement adequate advance affirm alleviate ambitious ample appealing apt
    balanced believable beneficial bolster bright capable classic clean coherence coherent colorful comfy compact
    competent comprehensive constructive convincing credible cure customizable decent deserve detailed distinctive
    earnest enable enduring enhance enrich equitable essential expand expertise fast feasible finest flexible fluid
    fresh fulfill functional gain generous genuine harmony healthy helpful humane inexpensive informed innovation
    insight intact integrity intimate lasting legitimate lightweight lively mastery mature merit modernize moving
    neat notable noteworthy orderly overcome plausible plenty portable potent powerful practical precise preserve
    productive profound progress prompt pros prosper prudent quick quickly realistic reasonable rebound rebuild
    reconcile recover recovery refined reform remedy renew resolve responsive restore revive rigorous robust roomy
    satisfactory sensible sharp simple simplify sincere skilled smooth smoothly solid sophisticated spacious speedy
    stable steady straightforward streamline subtle succeed suitable surpass sustainable swift talent thorough tidy
    timely transparent unify unique upgrade valid viable vital warmth watchable wholesome wisely workable
    ceasefire cured reopens truce unbeaten undefeated beat_expectations beats_expectations beat_estimates
    beats_estimates beat_forecasts beats_forecasts beat_earnings beats_earnings`,
  ],
  [
    0,
    `active actively adventure agreement allow allows asset assets authority battery big blocks certain certainly
    chance charge charged charges charging clearly comedy create created creates creating credit credits cut cuts
    defense definitely drama dramatic energy fan fans fantasy god gross ha hoping horror huge interest interests
    join joined kind legal legally like likes lol matter matters natural no number numbers okay original parties
    party pay play played player playing plays please prepared present pretty promises reach reached securities
    security share shared shares shoot shot shots succession stop stops supreme sure thriller thrillers top treasury truly
    united value values vision want wants well wish yeah yes as_well good_deal great_deal hard_disk hard_drive
    kind_of looks_like romantic_comedy special_effects`,
  ],
  [
    -1.2,
    `abrupt absent adrift ailing ambiguous antiquated arbitrary artificial backlog baffle barren bias bog bulky
    burden bureaucracy cheaply clog clutter complicated confound congested cons constrain contradict conventional
    costly cramped curb dated deadlock debt decline deficit dense dent deplete detract dilute diminish disparity
    dispute distort divisive dodge downside drawback dubious dwindle elusive encumber erode evade exaggerate excess
    excessive expensive falter feeble fizzle flat fragile fray futile generic gimmick glitch gridlock hamper hassle
    hinder hiss hurdle ignore impair impasse impede improbable inconsistent inflation instead insufficient
    irrelevant jumble juvenile lag lapse layoff leak limitation loophole loud meager meander merely minus mishap
    misplace murky needless neglect noisy nuisance obscure obsolete obstacle omit outdated overcrowded overdue
    overload overlook overly pitfall plummet plunge pricey puzzle questionable quirk reboot recycled redundant
    refund repetitive replacement restrict retreat returned rigid rough rusty sag scant scarce scratch setback shaky
    shortage shortfall shrink slow slowly slump snag sparse squeeze stagnant stale stall static stiff stifle strain
    stumble superfluous tarnish thin too unable unaware unclear undercut uneasy uneven unfamiliar unfinished unfit
    unlikely unnecessary unpopular unresolved unsteady unused vague vanish wane wobbly worn could_have far_fetched
    heavy_handed no_longer only_problem should_have supposed_to too_bad too_late too_little too_long too_many
    too_much trying_to wish_it would_have brink closures drought downgrade downgraded evacuated fined
    recalls sanctions shutdown slowdown stranded missed_expectations misses_expectations`,
  ],
  [
    -2,
    `abrasive absurd aimless amateurish asinine backfire banal bigotry bland blight bloated blunder blurry bogus
    bombastic botch botched brazen breaks broke buggy bungle callous cheesy cliche cliched cliché clichéd cloying
    clumsy clunky collapse condescending contrivance contrived convoluted corny corrupt counterproductive crackdown
    crashes crass cripple crude crummy cumbersome cynical debacle decay decrepit defect defective deficient
    demagogue demean deprive derail derivative destitute deteriorate dictatorship dilapidated dire disgrace
    dishonest disjointed downturn drab drags dreary drivel dud dull dysfunctional egregious erratic exorbitant
    exploitative extortion fatal faulty filthy flawed flimsy flop flounder folly foolish forgettable formulaic
    freezes frivolous froze grainy grating gratuitous gruesome hackneyed hazardous heartless hollow homeless
    humorless hypocrisy idiotic illogical implausible impractical inaccurate inadequate inane incoherent incompetent
    incomprehensible inconvenient indefensible ineffective inefficient inept inexcusable inferior infest insipid
    intrusive irresponsible irritate jeopardize junk lackluster laughable leaden letdown lifeless listless lousy
    ludicrous lurid malfunction maudlin mawkish meaningless mediocre mindless misfire misguided misleading mismanage
    monotonous muddled nonsense nonsensical obnoxious oppress outage overblown overheat overlong overpriced
    overrated overwrought perilous plague plodding plotless pointless pollute pompous ponderous preachy predictable
    preposterous pretentious problematic rambling recession reckless regrettable rehash retread sappy scam schlock
    senseless shabby shallow sham shambles shoddy shortsighted shrill simplistic slapdash sleazy slipshod slog
    sloppy sluggish smug sordid soulless squalid squander stilted stink subpar superficial tacky tasteless tawdry
    tedious tepid tiresome toxic trite turgid tyranny unappealing unbelievable unconvincing undermine underwhelming
    unemployment unfocused unforgivable unfunny unhelpful unimaginative uninspired uninteresting unjust unlikable
    unoriginal unpleasant unreliable unremarkable unresponsive unsafe unsatisfying unstable unwieldy unworkable
    vacuous vapid vulgar wannabe wasteful witless woeful worsen by_the_numbers cheap_plastic didn't_work
    doesn't_work fall_short falls_apart falls_flat falls_off falls_short fell_apart gave_up give_up half_baked
    half_hearted ham_fisted let_down money_back not_buy not_to_buy not_work returning_it self_indulgent sent_back
    sent_it_back stay_away stopped_working warmed_over wear_thin wears_thin won't_work
    dies earthquake epidemic explosion flooding floods gunman hostage hostages layoffs overdose pandemic
    ransomware redundancies tornado unrest wildfire wildfires wounded laid_off lays_off oil_spill shot_dead`,
  ],
  [
    -3,
    `abysmal appalling atrocious atrocity barbaric carnage catastrophic deplorable despicable dismal dreadful
    excruciating fiasco garbage genocide horrendous horrid inhumane insufferable intolerable loathsome massacre
    monstrous nauseating odious reprehensible repugnant repulsive revolting ripoff rubbish slaughter travesty
    unacceptable unbearable unconscionable unusable unwatchable vile wretched do_not_buy don't_buy never_again
    piece_of_junk rip_off waste_of`,
  ],
];
