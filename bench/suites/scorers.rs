use eval_harness as _;
