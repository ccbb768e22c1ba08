"""A sweep as Hydra's and MLflow's manuals have it: one job and one run for each seed."""

import argparse

import hydra
import mlflow
import numpy as np
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig

ConfigStore.instance().store(
    "stock", {"seed": 0, "slope": -0.5, "noise": 0.02, "sizes": [16, 64, 256, 1024]}
)


@hydra.main(config_name="stock", version_base="1.3")
def job(config: DictConfig) -> None:
    rng = np.random.default_rng(config.seed)
    with mlflow.start_run():
        mlflow.log_params(dict(config))
        for size in config.sizes:
            mlflow.log_metric("error", size**config.slope * rng.lognormal(0, config.noise), size)


if __name__ == "__main__":
    # From Python 3.14 argparse refuses one of Hydra's help texts.
    argparse.ArgumentParser._check_help = lambda parser, action: None
    job()
