# For rl-zoo3's `-conf`. It has no masked PPO; an illegal action counts as "no new assignment".
default:
  policy: MlpPolicy
  n_timesteps: !!float 2e6
  n_envs: 16
  n_steps: 256
  batch_size: 512
  n_epochs: 4
  gamma: 0.96
  gae_lambda: 0.92
  learning_rate: lin_1e-3
  ent_coef: 0.003
