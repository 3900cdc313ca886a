// The colour of one sample: textures, lights, sky, fog and blended sprites, in linear HDR.

#define PLAIN_ALBEDO .3f

// A point to be shaded. `u_axis` and `v_axis` are the texture coordinates' change per metre.
struct Surface {
    Vec normal, u_axis, v_axis;
    float u, v;
    float occlusion;
    bool leafy;
    Material material;
};

struct Sample {
    Vec colour;
    float indirect;    // Share of the light that a game might estimate with noise.
    float unreliable;  // How much of the colour does not follow the motion vector.
    Hit hit;
    Vec decal_motion;  // Where the hit is a decal.
};

DEVICE Vec sky_gradient(const Lighting& light, float height) {
    return mix(light.zenith, light.horizon, square(square(1.f - clamp01(height))));
}

DEVICE Vec sky_colour(const Stage& stage, Vec direction) {
    const Lighting& light = stage.shot.light;
    const float to_sun = 1.f - dot(direction, light.sun_direction), dome = 1.f / (fabsf(direction.y) + .15f);
    Vec colour =
        sky_gradient(light, direction.y) + light.sun * (.002f / (to_sun + .006f) + (to_sun < 2e-4f ? 40.f : 0.f));
    const float u = .16f * direction.x * dome, v = .16f * direction.z * dome;
    if (light.night == 1.f) {
        const Vec cell = direction * 70.f, corner = {floorf(cell.x), floorf(cell.y), floorf(cell.z)},
                  offset = cell - corner - splat(.5f);
        const float magnitude =
            to_unit_interval(hash(hash(unsigned(int(corner.x)), unsigned(int(corner.y))), unsigned(int(corner.z))));
        colour = colour + splat(3.f * square(square(magnitude)) * clamp01(1.f - 90.f * dot(offset, offset)));
    }
    const Texel cloud =
        sample_round(stage.bank, light.clouds, u + light.cloud_shift, v, .16f * dome / stage.shot.lens.focal);
    const Vec lit = (light.horizon + light.sun * (.25f - .2f * light.night)) * (.35f + cloud.rgb.x);
    return mix(colour, lit, clamp01((cloud.alpha - 1.f + light.cloud_cover) * 6.f) * clamp01(12.f * direction.y));
}

DEVICE Surface plane_surface(const Stage& stage, Vec position, Hit hit) {
    const Land& land = stage.shot.land;
    const Texel region = sample_round(stage.bank, stage.shot.light.clouds, .013f * position.x, .013f * position.z,
                                      .02f * hit.depth / stage.shot.lens.focal);
    const bool ceiling = hit.slot == HIT_CEILING,
               road = !ceiling && fabsf(position.x) < land.lane + (land.markings ? 0.f : 2.f * region.rgb.y - 1.f);
    const float repeat = road ? land.road_repeat : land.ground_repeat;
    Surface surface = {{0.f, ceiling ? -1.f : 1.f, 0.f},
                       {repeat, 0.f, 0.f},
                       {0.f, 0.f, repeat},
                       position.x * repeat,
                       position.z * repeat,
                       1.f,
                       false,
                       {}};
    Material& material = surface.material;
    const int texture = ceiling ? land.roof : road ? land.road : region.alpha > .56f ? land.patches : land.soil;
    material = textured(texture, (road ? land.road_tint : land.ground_tint) * (.55f + .9f * region.rgb.z), splat(1.f));
    material.relief = land.relief;
    material.gloss = road ? land.road_gloss : 0.f;
    material.sharpness = 60.f + 400.f * square(land.road_gloss);
    const bool centre_line = fabsf(position.x) < .07f && fraction(.25f * position.z) < .5f;
    if (road && land.markings && (centre_line || fabsf(fabsf(position.x) - land.lane + .3f) < .06f)) {
        material.tint = splat(2.2f);
        material.pattern = .3f;
    }
    if (!road && !ceiling && region.alpha < land.water) {
        material.tint = {.15f, .4f, .5f};
        material.pattern = .4f;
        material.gloss = 1.f;
        material.sharpness = 600.f;
        material.relief = .5f;
        material.animated = true;
        surface.u += land.water_shift;
    }
    return surface;
}

// Every shape is mapped like a box, from the side that its normal is closest to.
DEVICE Surface part_surface(const Placed& placed, Vec ray, float depth, float height) {
    const Part& part = placed.part;
    Vec point = local_eye(placed) + to_local(placed, ray) * depth, normal = point;
    if (part.shape == SHAPE_CARD) {
        normal = {0.f, 0.f, 1.f};
        point.x = rest_x(part, point.x, point.y);
    }
    if (part.shape == SHAPE_ROD) normal = fabsf(point.y) > .9995f ? Vec{0.f, point.y, 0.f} : Vec{point.x, 0.f, point.z};
    const bool top = fabsf(normal.y) > fmaxf(fabsf(normal.x), fabsf(normal.z)),
               flank = !top && fabsf(normal.x) > fabsf(normal.z);
    if (part.shape == SHAPE_BOX) normal = normal * Vec{float(flank), float(top), float(!top && !flank)};
    const Vec repeat = part.material.repeat;
    const float u_repeat = .5f * (flank ? repeat.z : repeat.x), v_repeat = .5f * (top ? repeat.z : repeat.y);

    Surface surface;
    surface.material = part.material;
    surface.normal =
        unit(placed.rows[0].axis * normal.x + placed.rows[1].axis * normal.y + placed.rows[2].axis * normal.z);
    if (part.shape == SHAPE_CARD && dot(surface.normal, ray) > 0.f) surface.normal = surface.normal * -1.f;
    surface.u_axis = placed.rows[flank ? 2 : 0].axis * u_repeat;
    surface.v_axis = placed.rows[top ? 2 : 1].axis * -v_repeat;
    surface.u = (1.f + (flank ? point.z : point.x)) * u_repeat + part.material.shift;
    surface.v = (1.f - (top ? point.z : point.y)) * v_repeat;
    surface.occlusion = .55f + .45f * clamp01(1.5f * height);
    surface.leafy = part.wind_blown;
    return surface;
}

DEVICE void scale_texture(Surface& surface, float scale) {
    surface.u *= scale;
    surface.v *= scale;
    surface.u_axis = surface.u_axis * scale;
    surface.v_axis = surface.v_axis * scale;
}

DEVICE Vec albedo_of(const Stage& stage, const Material& material, Texel texel) {
    const Pipeline& pipeline = stage.shot.pipeline;
    const Vec stored = mix(average_colour(stage.bank, material.texture), texel.rgb, pipeline.texture_contrast);
    const Vec albedo = mix(splat(PLAIN_ALBEDO), stored * stored, material.pattern) * material.tint;
    return mix(splat(dot(albedo, {.3f, .55f, .15f})), albedo, pipeline.saturation);
}

// What a glossy surface mirrors: the sky, with the shapes of an environment map that slide against the motion vectors.
DEVICE Vec environment(const Stage& stage, Vec direction, float sharpness) {
    const Lighting& light = stage.shot.light;
    const Vec sky = mix(light.bounce * .5f, sky_gradient(light, direction.y), clamp01(.5f + 12.f * direction.y));
    if (sharpness < 200.f) return sky;
    const Vec shapes =
        sample_round(stage.bank, light.surroundings, .7f * (direction.x + direction.z), direction.y, 6.f / sharpness)
            .rgb;
    return (sky + light.lamp * .2f) * shapes * shapes * 3.f;
}

DEVICE Footprint footprint_of(const Shot& shot, const Surface& surface, Vec ray, float depth) {
    const float pixel = depth * shot.pipeline.footprint / shot.lens.focal,
                grazing = 1.f / fminf(dot(surface.normal, ray), -1e-4f);
    const Vec step_x = (shot.view.right - ray * (dot(surface.normal, shot.view.right) * grazing)) * pixel;
    const Vec step_y = (shot.view.down - ray * (dot(surface.normal, shot.view.down) * grazing)) * pixel;
    return {surface.u,
            surface.v,
            dot(surface.u_axis, step_x),
            dot(surface.v_axis, step_x),
            dot(surface.u_axis, step_y),
            dot(surface.v_axis, step_y)};
}

// Diffuse and specular light from one direction.
DEVICE Vec reflected(const Surface& surface, Vec albedo, Vec to_eye, Vec to_light) {
    const float facing = dot(surface.normal, to_light);
    const Vec diffuse = albedo * (surface.leafy ? .3f + .55f * fabsf(facing) : fmaxf(facing, 0.f));
    if (surface.material.gloss == 0.f) return diffuse;
    const float sharpness = surface.material.sharpness,
                off_peak = 1.f - square(dot(surface.normal, unit(to_eye + to_light)));
    return diffuse + splat(surface.material.gloss * .04f * sharpness /
                           square(1.f + .5f * sharpness * fmaxf(off_peak, 0.f)) * clamp01(3.f * facing));
}

// Light from the two nearest lamps on each side of the lane. Each fades out before the next but one takes over.
DEVICE Vec lamplight(const Shot& shot, const Surface& surface, Vec albedo, Vec position, Vec to_eye) {
    const Land& land = shot.land;
    Vec sum = splat(0.f);
#pragma unroll 1
    for (int lamp = 0; lamp < 4; ++lamp) {
        const Vec offset =
            lamp_position(land, lamp & 1 ? -1.f : 1.f, floorf(position.z / land.lamp_spacing) + float(lamp >> 1)) -
            position;
        const float falloff = clamp01(1.f - square(offset.z / land.lamp_spacing)) * 12.f / (dot(offset, offset) + 4.f);
        sum = sum + reflected(surface, albedo, to_eye, unit(offset)) * falloff;
    }
    return sum * shot.light.lamp;
}

DEVICE void light_surface(const Stage& stage, Vec ray, Vec to_eye, Sample& sample) {
    const Shot& shot = stage.shot;
    const Lighting& light = shot.light;
    const Hit hit = sample.hit;
    const Vec position = shot.view.eye + ray * hit.depth;
    float sunlit = hit.slot == HIT_CEILING ? 0.f : sun_visibility(stage, ray, hit);
    if (light.dapple > 0.f && sunlit > 0.f) {
        const Vec below = position - light.sun_direction * (position.y / light.sun_direction.y);
        sunlit *= 1.f - light.dapple * sample_round(stage.bank, light.canopy, .09f * below.x + light.dapple_shift,
                                                    .09f * below.z, .003f + 2e-4f * hit.depth)
                                           .alpha;
    }
    // A few rays for each pixel, and no denoiser.
    const bool traced = shot.effects & EFFECT_NOISE && !stage.draw.exact;
    const float rays = float(1 << pick(shot.seed, "rays", 3));
    if (traced) sunlit = floorf(sunlit * rays + stage.draw.threshold) / rays;
    Surface surface = hit.slot >= 0 ? part_surface(stage.parts[hit.slot], ray, hit.depth, position.y)
                                    : plane_surface(stage, position, hit);
    const Material& material = surface.material;
    if (hit.slot < 0 || stage.parts[hit.slot].part.shape != SHAPE_CARD)
        scale_texture(surface, shot.pipeline.texture_scale);
    const Footprint footprint = footprint_of(shot, surface, ray, hit.depth);
    const Texel texel = sample_anisotropic(stage.bank, material.texture, footprint, shot.pipeline.anisotropy);
    Vec albedo = albedo_of(stage, material, texel);
    if (material.relief > 0.f) {
        const float width = sqrtf(.5f * (square(footprint.du_dx) + square(footprint.dv_dx) + square(footprint.du_dy) +
                                         square(footprint.dv_dy)));
        const Vec bump =
            sample_round(stage.bank, shot.land.bumps, 1.7f * surface.u, 1.7f * surface.v, 1.2f * width).rgb -
            splat(.5f);
        surface.normal = unit(surface.normal + (unit(surface.u_axis) * bump.x + unit(surface.v_axis) * bump.y) *
                                                   (2.f * material.relief));
        albedo = albedo * (1.f + material.relief * bump.z);
    }

    Vec indirect = albedo * mix(light.bounce, light.ambient, .5f + .5f * surface.normal.y) * surface.occlusion;
    if (material.gloss > 0.f) {
        const float facing = clamp01(dot(surface.normal, to_eye));
        const Vec mirrored = environment(stage, surface.normal * (2.f * facing) - to_eye, material.sharpness);
        // A ray through the lobe finds something bright, or does not. The mean is 1.
        const float luck = traced ? 1.f + (3.f * square(uniform(stage.draw.seed, "lobe")) - 1.f) / sqrtf(rays) : 1.f;
        indirect = indirect + mirrored * (luck * material.gloss * (.06f + .5f * square(square(1.f - facing))));
    }
    // Lamps borrow the sun's shadows, so that nights have moving shadows too.
    if (light.night > 0.f)
        indirect = indirect + lamplight(shot, surface, albedo, position, to_eye) * (.4f + .6f * sunlit);
    if (light.torch.y > 0.f) {
        const Vec offset = light.torch_position - position;
        indirect = indirect +
                   reflected(surface, albedo, to_eye, unit(offset)) * light.torch * (1.f / (1.f + dot(offset, offset)));
    }
    const Vec direct = reflected(surface, albedo, to_eye, light.sun_direction) * light.sun * sunlit;
    const Vec lit =
        indirect + direct + albedo * ((material.glow + 4.f * material.windows * texel.alpha) * light.emission);
    const float clear = expf(-light.fog * hit.depth);
    sample.colour = mix(light.horizon, lit, clear);
    sample.indirect = clamp01(clear * (indirect.y + direct.y * (1.f - sunlit)) / (sample.colour.y + 1e-6f));
    sample.unreliable = float(material.animated);
}

DEVICE void blend_sprites(const Stage& stage, Vec ray, Sample& sample) {
    Vec added = splat(0.f);
    float through = 1.f, unreliable = 0.f;
    const int count = stage.tile.sprite_count;
    for (int i = 0; i < count; ++i) {
        const Placed& placed = stage.parts[stage.tile.sprites[i]];
        if (placed.body.nearest >= sample.hit.depth) break;
        const Vec origin = local_eye(placed), direction = to_local(placed, ray);
        const float depth = -origin.z / nonzero(direction.z), x = origin.x + direction.x * depth,
                    y = origin.y + direction.y * depth;
        float density = clamp01(1.f - x * x - y * y) * clamp01(5.f * (sample.hit.depth - depth)) * clamp01(depth - .5f);
        if (density <= 0.f) continue;
        const Material& material = placed.part.material;
        Vec colour = material.tint;
        if (material.pattern > 0.f) {
            const float width = .2f * depth * length(placed.rows[1].axis) / stage.shot.lens.focal;
            const Texel puff = sample_round(stage.bank, material.texture, .2f * x + material.shift, .2f * y, width);
            density *= clamp01(density + 3.f * puff.alpha - 1.7f);
            colour = colour * (.5f + puff.rgb.x);
        } else {
            density *= density;
        }
        const float alpha = clamp01(density * material.opacity);
        const Vec light = colour * (through * (material.opacity > 0.f ? alpha : density));
        added = added + light;
        through *= 1.f - alpha;
        unreliable += material.opacity > 0.f ? alpha : light.y;
    }
    sample.colour = added + sample.colour * through;
    sample.indirect *= through;
    sample.unreliable = clamp01(sample.unreliable + 2.f * unreliable);
}

DEVICE Sample shade(const Stage& stage, Vec ray) {
    Sample sample = {splat(0.f), 0.f, 0.f, nearest_hit(stage, ray)};
    const Vec direction = unit(ray);
    if (sample.hit.slot == HIT_SKY)
        sample.colour = sky_colour(stage, direction);
    else
        light_surface(stage, ray, direction * -1.f, sample);
    blend_sprites(stage, ray, sample);
    sample.colour = sample.colour * stage.shot.light.flash;
    return sample;
}
