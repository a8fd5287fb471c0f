// imgpre's group norm and bicubic as TensorFlow ops, for inference on the CPU.
#include <array>
#include <string>

#include <imgpre_tensor.h>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace tf = tensorflow;
using tf::shape_inference::InferenceContext;
using tf::shape_inference::ShapeHandle;

namespace
{

absl::Status check(imgpre_status status, const imgpre_error &error)
{
    return status == IMGPRE_OK ? absl::OkStatus() : absl::InvalidArgumentError(error.message);
}

// ND has its channels second, as NCHW does, but at any rank.
template <class Context> absl::Status read_format(Context *context, imgpre_format *format)
{
    std::string name;

    TF_RETURN_IF_ERROR(context->GetAttr("data_format", &name));
    *format = name == "NHWC" ? IMGPRE_NHWC : IMGPRE_ND;
    return absl::OkStatus();
}

absl::Status describe(const tf::Tensor &tensor, imgpre_format format, imgpre_tensor *described)
{
    imgpre_dtype dtype = tensor.dtype() == tf::DT_FLOAT  ? IMGPRE_F32
                         : tensor.dtype() == tf::DT_HALF ? IMGPRE_F16
                                                         : IMGPRE_BF16;
    auto shape = tensor.shape().dim_sizes();
    imgpre_error error;

    return check(imgpre_tensor_init(described, tensor.data(), dtype, format, tensor.dims(),
                                    shape.data(), &error),
                 error);
}

// Gives memory to an output that a shape function has described.
absl::Status allocate(tf::OpKernelContext *context, int index, imgpre_tensor *output)
{
    tf::TensorShape shape;
    tf::Tensor *tensor = nullptr;

    TF_RETURN_IF_ERROR(tf::TensorShapeUtils::MakeShape(output->shape, output->rank, &shape));
    TF_RETURN_IF_ERROR(context->allocate_output(index, shape, &tensor));
    output->data = tensor->data();
    return absl::OkStatus();
}

class ImgpreOp : public tf::OpKernel
{
  public:
    explicit ImgpreOp(tf::OpKernelConstruction *context) : OpKernel(context)
    {
        OP_REQUIRES_OK(context, read_format(context, &format_));
    }

    void Compute(tf::OpKernelContext *context) override
    {
        int threads = context->device()->tensorflow_cpu_worker_threads()->num_threads;
        imgpre_tensor x;
        imgpre_executor executor;
        tf::Tensor workspace;

        OP_REQUIRES_OK(context, describe(context->input(0), format_, &x));
        OP_REQUIRES_OK(context, Prepare(context, x, threads, &executor));
        OP_REQUIRES_OK(context, context->allocate_temp(
                                    tf::DT_UINT8, { static_cast<int64_t>(executor.workspace_size) },
                                    &workspace));
        imgpre_execute(&executor, workspace.data());
    }

  private:
    virtual absl::Status Prepare(tf::OpKernelContext *context, const imgpre_tensor &x, int threads,
                                 imgpre_executor *executor) const = 0;

    imgpre_format format_ = IMGPRE_ND;
};

class GroupNormOp : public ImgpreOp
{
  public:
    explicit GroupNormOp(tf::OpKernelConstruction *context) : ImgpreOp(context)
    {
        float eps = 0;

        OP_REQUIRES_OK(context, context->GetAttr("groups", &attributes_.groups));
        OP_REQUIRES_OK(context, context->GetAttr("unbiased", &attributes_.unbiased));
        OP_REQUIRES_OK(context, context->GetAttr("eps", &eps));
        attributes_.eps = eps;
    }

  private:
    // An optional input is a list of no tensors or one.
    static absl::Status Optional(tf::OpKernelContext *context, const char *name,
                                 imgpre_tensor *storage, const imgpre_tensor **argument)
    {
        tf::OpInputList list;

        TF_RETURN_IF_ERROR(context->input_list(name, &list));
        *argument = list.size() > 0 ? storage : nullptr;
        return list.size() > 0 ? describe(list[0], IMGPRE_ND, storage) : absl::OkStatus();
    }

    absl::Status Prepare(tf::OpKernelContext *context, const imgpre_tensor &x, int threads,
                         imgpre_executor *executor) const override
    {
        imgpre_group_norm args = attributes_;
        imgpre_tensor gamma, beta, out, mean, rstd;
        std::array<int64_t, IMGPRE_MAX_RANK> shape{};
        imgpre_error error;

        TF_RETURN_IF_ERROR(check(imgpre_tensor_original_shape(&x, shape.data(), &error), error));
        args.x = &x;
        args.n = shape[0];
        args.c = shape[1];
        args.hxw = 1;
        for (int axis = 2; axis < x.rank; axis++)
            args.hxw *= shape[axis];
        TF_RETURN_IF_ERROR(Optional(context, "gamma", &gamma, &args.gamma));
        TF_RETURN_IF_ERROR(Optional(context, "beta", &beta, &args.beta));
        TF_RETURN_IF_ERROR(
            check(imgpre_group_norm_shape(&args, &out, &mean, &rstd, &error), error));
        TF_RETURN_IF_ERROR(allocate(context, 0, &out));
        TF_RETURN_IF_ERROR(allocate(context, 1, &mean));
        TF_RETURN_IF_ERROR(allocate(context, 2, &rstd));
        return check(
            imgpre_group_norm_prepare(&args, &out, &mean, &rstd, threads, executor, &error), error);
    }

    imgpre_group_norm attributes_{};
};

class BicubicOp : public ImgpreOp
{
  public:
    explicit BicubicOp(tf::OpKernelConstruction *context) : ImgpreOp(context)
    {
        OP_REQUIRES_OK(context, context->GetAttr("align_corners", &align_corners_));
    }

  private:
    absl::Status Prepare(tf::OpKernelContext *context, const imgpre_tensor &x, int threads,
                         imgpre_executor *executor) const override
    {
        if (context->input(1).NumElements() != 2 || context->input(2).NumElements() != 2)
            return absl::InvalidArgumentError("size and scales must each be (height, width)");

        auto size = context->input(1).flat<int32_t>();
        auto scales = context->input(2).flat<double>();
        imgpre_bicubic args = { &x, size(0), size(1), scales(0), scales(1), align_corners_ };
        imgpre_tensor out;
        imgpre_error error;

        TF_RETURN_IF_ERROR(check(imgpre_bicubic_shape(&args, &out, &error), error));
        TF_RETURN_IF_ERROR(allocate(context, 0, &out));
        return check(imgpre_bicubic_prepare(&args, &out, threads, executor, &error), error);
    }

    bool align_corners_ = false;
};

absl::Status group_norm_shapes(InferenceContext *context)
{
    ShapeHandle x;
    int64_t groups = 0;

    TF_RETURN_IF_ERROR(context->WithRankAtLeast(context->input(0), 2, &x));
    TF_RETURN_IF_ERROR(context->GetAttr("groups", &groups));

    ShapeHandle statistics = context->Matrix(context->Dim(x, 0), groups);

    context->set_output(0, x);
    context->set_output(1, statistics);
    context->set_output(2, statistics);
    return absl::OkStatus();
}

absl::Status bicubic_shape(InferenceContext *context)
{
    ShapeHandle out, size;
    imgpre_format format;

    TF_RETURN_IF_ERROR(read_format(context, &format));
    TF_RETURN_IF_ERROR(context->WithRank(context->input(0), 4, &out));
    TF_RETURN_IF_ERROR(context->MakeShapeFromShapeTensor(1, &size));
    TF_RETURN_IF_ERROR(context->WithRank(size, 2, &size));

    int rows = format == IMGPRE_NHWC ? 1 : 2;

    TF_RETURN_IF_ERROR(context->ReplaceDim(out, rows, context->Dim(size, 0), &out));
    TF_RETURN_IF_ERROR(context->ReplaceDim(out, rows + 1, context->Dim(size, 1), &out));
    context->set_output(0, out);
    return absl::OkStatus();
}

} // namespace

REGISTER_OP("ImgpreGroupNorm")
    .Input("x: T")
    .Input("gamma: gammas * T")
    .Input("beta: betas * T")
    .Output("out: T")
    .Output("mean: T")
    .Output("rstd: T")
    .Attr("T: {float, half, bfloat16}")
    .Attr("gammas: int >= 0")
    .Attr("betas: int >= 0")
    .Attr("groups: int >= 1")
    .Attr("eps: float = 1e-5")
    .Attr("unbiased: bool = false")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .SetShapeFn(group_norm_shapes);

// The scales are an input because attributes are only f32, which would move floor(size * scale).
REGISTER_OP("ImgpreBicubic")
    .Input("x: T")
    .Input("size: int32")
    .Input("scales: double")
    .Output("out: T")
    .Attr("T: {float, half, bfloat16}")
    .Attr("align_corners: bool = false")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .SetShapeFn(bicubic_shape);

REGISTER_KERNEL_BUILDER(Name("ImgpreGroupNorm").Device(tf::DEVICE_CPU), GroupNormOp);
REGISTER_KERNEL_BUILDER(Name("ImgpreBicubic").Device(tf::DEVICE_CPU), BicubicOp);
