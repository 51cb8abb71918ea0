name: Set up Crosswarp
description: Puts crosswarp on PATH, so that later steps can run CUDA tests without a GPU.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        "$GITHUB_ACTION_PATH/dev" install "$RUNNER_TEMP/crosswarp"
        echo "$RUNNER_TEMP/crosswarp/bin" >>"$GITHUB_PATH"
