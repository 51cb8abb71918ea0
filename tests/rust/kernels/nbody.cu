constexpr float SOFTENING = 1e-3f;

__device__ float3 bodyInteraction(float4 own, float4 other, float3 acc)
{
    float3 r = make_float3(other.x - own.x, other.y - own.y, other.z - own.z);
    float distSqr = r.x * r.x + r.y * r.y + r.z * r.z + SOFTENING;
    float invDist = rsqrtf(distSqr);
    float strength = other.w * invDist * invDist * invDist;
    acc.x += r.x * strength;
    acc.y += r.y * strength;
    acc.z += r.z * strength;
    return acc;
}

__global__ void accelerate(const float4 *positions, float4 *velocities, float dt, float drag, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float3 acc = {0.0f, 0.0f, 0.0f};
    for (int j = 0; j < n; j++) {
        acc = bodyInteraction(positions[i], positions[j], acc);
    }
    float damping = expf(-drag * dt);
    velocities[i].x = damping * velocities[i].x + acc.x * dt;
    velocities[i].y = damping * velocities[i].y + acc.y * dt;
    velocities[i].z = damping * velocities[i].z + acc.z * dt;
}
