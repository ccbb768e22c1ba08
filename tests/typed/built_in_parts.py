"""Read by mypy, never run: the built-in parts meet their protocols, and wrong parts do not.

Each ignore marks an error that mypy must find, since it reports an ignore that is not needed.
"""

from rlfa_bench.algorithms import contract as learners
from rlfa_bench.algorithms import table_contract
from rlfa_bench.algorithms.exact_gradient import SoftmaxGradient
from rlfa_bench.algorithms.fitted_reward import FittedReward
from rlfa_bench.algorithms.fqi import FQI
from rlfa_bench.algorithms.fqi_discounted import DiscountedFQI
from rlfa_bench.algorithms.knn_offline import OfflineKNN
from rlfa_bench.algorithms.knn_online import OnlineKNN
from rlfa_bench.algorithms.lstd import LSTD
from rlfa_bench.algorithms.nnql import NNQL
from rlfa_bench.algorithms.plug_in import PlugIn
from rlfa_bench.algorithms.policy_gradient import PolicyGradient
from rlfa_bench.algorithms.q_learning import QLearning
from rlfa_bench.algorithms.regret.ucb1 import UCB1
from rlfa_bench.algorithms.regret.ucbvi import UCBVI
from rlfa_bench.algorithms.td import TD
from rlfa_bench.algorithms.tdc import TDC
from rlfa_bench.algorithms.ucb import UCB
from rlfa_bench.algorithms.value_iteration import ValueIteration
from rlfa_bench.core.contracts import Truth
from rlfa_bench.envs import contract as envs
from rlfa_bench.envs.cone import Cone
from rlfa_bench.envs.control import Control
from rlfa_bench.envs.finite import FiniteEnv
from rlfa_bench.envs.from_gymnasium import SimulatedEnv
from rlfa_bench.envs.horizon.contract import Bandit, HorizonEnv
from rlfa_bench.envs.horizon.finite import Chain
from rlfa_bench.envs.horizon.from_discounted import WithHorizon
from rlfa_bench.envs.horizon.sphere_bandit import SphereBandit
from rlfa_bench.metrics import errors
from rlfa_bench.metrics.contract import MetricFunction
from rlfa_bench.metrics.discounted import DiscountedCheckpoint
from rlfa_bench.metrics.horizon import HorizonCheckpoint, HorizonReference, Induction, regret
from rlfa_bench.metrics.reference import Reference
from rlfa_bench.probes.closure import BellmanClosure
from rlfa_bench.probes.knn_work import KNNWork
from rlfa_bench.probes.mismatch import GreedyMismatch, PerturbationalComplexity
from rlfa_bench.probes.network_errors import ErrorDecomposition, TangentLimit
from rlfa_bench.probes.softmax_bound import SoftmaxBound
from rlfa_bench.probes.spectra import KernelSpectrum, PowerFunction
from rlfa_bench.sampling.contract import Sampling
from rlfa_bench.sampling.episodes import Episodic
from rlfa_bench.sampling.epsilon_greedy import EpsilonGreedy
from rlfa_bench.sampling.evaluation import Evaluation
from rlfa_bench.sampling.exact import Exact
from rlfa_bench.sampling.generative import Generative
from rlfa_bench.sampling.generative_horizon import GenerativeHorizon
from rlfa_bench.sampling.iterations import Iterations
from rlfa_bench.sampling.reward_queries import RewardQueries
from rlfa_bench.sampling.synchronous import Synchronous
from rlfa_bench.sampling.trajectory import Trajectory
from rlfa_bench.truth.discounted import Extrapolation, Formula, Solution

steppable: list[type[envs.Steppable]] = [Control, FiniteEnv]
playable: type[envs.Playable] = SimulatedEnv
scoring: type[envs.Scoring] = SimulatedEnv
solved: type[envs.Solved] = Cone
programmed: type[envs.Programmed] = Control
with_horizon: list[type[HorizonEnv]] = [Chain, WithHorizon]
bandit: type[Bandit] = SphereBandit
unsolved: type[envs.Solved] = Control  # type: ignore[assignment]

batch: list[type[learners.BatchLearner]] = [OfflineKNN, NNQL, DiscountedFQI]
piecewise: type[learners.PiecewiseLearner] = OnlineKNN
actor: type[learners.CompiledActor] = OnlineKNN
on_tables: list[type[learners.OnTables]] = [QLearning, PlugIn]
table_actor: type[learners.TableActor] = QLearning
evaluators: list[type[table_contract.Evaluator]] = [TD, LSTD, TDC]
feature_evaluators: list[type[table_contract.FeatureEvaluator]] = [TD, LSTD, TDC]
planners: list[type[table_contract.Planner]] = [ValueIteration, SoftmaxGradient]
generative: type[learners.GenerativeLearner] = FQI
episodic: list[type[learners.EpisodicLearner]] = [UCB, PolicyGradient]
compiled: list[type[learners.CompiledLearner]] = [UCB1, UCBVI]
watchable: type[learners.Watchable] = UCB
of_rewards: type[learners.RewardLearner] = FittedReward
probes: list[type[learners.Probe[HorizonEnv]]] = [BellmanClosure, GreedyMismatch, SoftmaxBound]
probes += [PerturbationalComplexity, ErrorDecomposition, TangentLimit]
discounted_probe: type[learners.Probe[envs.Discounted]] = KNNWork
bandit_probes: list[type[learners.Probe[Bandit]]] = [KernelSpectrum, PowerFunction]
other_access: type[learners.BatchLearner] = FQI  # type: ignore[assignment]

samplings: list[type[Sampling]] = [Trajectory, Generative, EpsilonGreedy, Synchronous]
samplings += [GenerativeHorizon, Episodic, RewardQueries, Exact]
samplings += [Evaluation, Iterations]
no_sampling: type[Sampling] = Cone  # type: ignore[assignment]

discounted: MetricFunction[DiscountedCheckpoint, Reference] = errors.sup_error
by_steps: MetricFunction[HorizonCheckpoint, HorizonReference] = errors.sup_error
no_rounds: MetricFunction[DiscountedCheckpoint, Reference] = regret  # type: ignore[assignment]

truths: list[type[Truth]] = [Formula, Solution, Extrapolation, Induction, Reference]
no_error: type[Truth] = OfflineKNN  # type: ignore[assignment]
