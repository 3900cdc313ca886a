// The keys of NGX's parameter object. d4r's own are in extension.hpp, but for those that a replay needs.
#pragma once

namespace d4r::ngx::key {

/// The two keys of a size or a position.
struct Pair {
    const char* x;
    const char* y;
};

// Capabilities
inline constexpr const char* available = "SuperSampling.Available";
inline constexpr const char* needs_updated_driver = "SuperSampling.NeedsUpdatedDriver";
inline constexpr const char* min_driver_major = "SuperSampling.MinDriverVersionMajor";
inline constexpr const char* min_driver_minor = "SuperSampling.MinDriverVersionMinor";
inline constexpr const char* feature_init_result = "SuperSampling.FeatureInitResult";
inline constexpr const char* ray_reconstruction_available = "SuperSamplingDenoising.Available";
inline constexpr const char* frame_generation_available = "FrameGeneration.Available";
inline constexpr const char* optimal_settings_callback = "DLSSOptimalSettingsCallback";
inline constexpr const char* stats_callback = "DLSSGetStatsCallback";

// Creation. The optimal-settings callback swaps the sizes: it reads the output size from `size`, and writes the render
// size to `out_size`.
inline constexpr Pair size{"Width", "Height"};
inline constexpr Pair out_size{"OutWidth", "OutHeight"};
inline constexpr const char* quality = "PerfQualityValue";
inline constexpr const char* create_flags = "DLSS.Feature.Create.Flags";
inline constexpr const char* enable_output_subrects = "DLSS.Enable.Output.Subrects";
inline constexpr const char* hint_dlaa = "DLSS.Hint.Render.Preset.DLAA";
inline constexpr const char* hint_quality = "DLSS.Hint.Render.Preset.Quality";
inline constexpr const char* hint_balanced = "DLSS.Hint.Render.Preset.Balanced";
inline constexpr const char* hint_performance = "DLSS.Hint.Render.Preset.Performance";
inline constexpr const char* hint_ultra_performance = "DLSS.Hint.Render.Preset.UltraPerformance";
inline constexpr const char* hint_ultra_quality = "DLSS.Hint.Render.Preset.UltraQuality";

// Written by the callbacks
inline constexpr Pair min_render_size{"DLSS.Get.Dynamic.Min.Render.Width", "DLSS.Get.Dynamic.Min.Render.Height"};
inline constexpr Pair max_render_size{"DLSS.Get.Dynamic.Max.Render.Width", "DLSS.Get.Dynamic.Max.Render.Height"};
inline constexpr const char* sharpness = "Sharpness";
inline constexpr const char* size_in_bytes = "SizeInBytes";
inline constexpr const char* opt_level = "Snippet.OptLevel";
inline constexpr const char* is_dev_branch = "Snippet.IsDevBranch";

// Evaluation: resources
inline constexpr const char* colour = "Color";
inline constexpr const char* depth = "Depth";
inline constexpr const char* motion = "MotionVectors";
inline constexpr const char* output = "Output";
inline constexpr const char* exposure = "ExposureTexture";
inline constexpr const char* bias_current = "DLSS.Input.Bias.Current.Color.Mask";

// Evaluation: values
inline constexpr Pair jitter{"Jitter.Offset.X", "Jitter.Offset.Y"};
inline constexpr Pair motion_scale{"MV.Scale.X", "MV.Scale.Y"};
inline constexpr const char* pre_exposure = "DLSS.Pre.Exposure";
inline constexpr const char* exposure_scale = "DLSS.Exposure.Scale";
inline constexpr const char* frame_time = "FrameTimeDeltaInMsec";
inline constexpr const char* reset = "Reset";
inline constexpr Pair render_size{"DLSS.Render.Subrect.Dimensions.Width", "DLSS.Render.Subrect.Dimensions.Height"};
inline constexpr Pair colour_base{"DLSS.Input.Color.Subrect.Base.X", "DLSS.Input.Color.Subrect.Base.Y"};
inline constexpr Pair depth_base{"DLSS.Input.Depth.Subrect.Base.X", "DLSS.Input.Depth.Subrect.Base.Y"};
inline constexpr Pair motion_base{"DLSS.Input.MV.Subrect.Base.X", "DLSS.Input.MV.Subrect.Base.Y"};
inline constexpr Pair bias_current_base{"DLSS.Input.Bias.Current.Color.Subrect.Base.X",
                                        "DLSS.Input.Bias.Current.Color.Subrect.Base.Y"};
inline constexpr Pair output_base{"DLSS.Output.Subrect.Base.X", "DLSS.Output.Subrect.Base.Y"};
/// Set by games that turn their picture over after upscaling it.
inline constexpr Pair mirror_indicator{"DLSS.Indicator.Invert.X.Axis", "DLSS.Indicator.Invert.Y.Axis"};

// d4r's own, with which a host takes the place of the player's settings
inline constexpr const char* model = "D4R.Model";                      ///< at creation: a path as a UTF-8 C string
inline constexpr const char* ignore_settings = "D4R.Settings.Ignore";  ///< at creation, u32: nor is it captured
inline constexpr const char* sharpening = "D4R.Sharpening";            ///< at evaluation: 0 to 1
inline constexpr const char* debug_view = "D4R.DebugView";             ///< with D4R.Settings.Ignore, at evaluation: u32

// d4r's own, at evaluation, for what only other ABIs can say
inline constexpr Pair output_size{"D4R.Output.Width", "D4R.Output.Height"};  ///< up to that of creation
inline constexpr const char* fixed_exposure = "D4R.Exposure";                ///< in place of a texture
inline constexpr const char* mask_limit = "D4R.Mask.Limit";
inline constexpr const char* without_depth = "D4R.Depth.Optional";  ///< u32

}  // namespace d4r::ngx::key
